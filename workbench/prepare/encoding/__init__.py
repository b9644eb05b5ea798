"""Encoding categories as numbers."""
