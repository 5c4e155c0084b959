"""Labelled data: formats, checks, splits and scoring."""
