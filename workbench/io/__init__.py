"""Readers and writers, with a module or a folder for each format."""
