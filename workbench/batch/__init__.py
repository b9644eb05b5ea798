"""Replaying a recipe over many files, or one larger than memory, a partition at a time."""
