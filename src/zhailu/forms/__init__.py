"""Form definitions, and filling a form from spans."""
