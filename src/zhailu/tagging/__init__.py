"""Text to scored spans."""
