"""Replaying a recipe over many files, or one larger than memory, a part at a time."""
