"""Malformed rows, rows that are not records, and columns that carry no information."""
