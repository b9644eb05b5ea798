"""Formats of text, numbers, units, dates and codes, and standardising them."""
