"""The workbench's one SQLite file."""
