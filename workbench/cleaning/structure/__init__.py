"""Rows that are no records, and columns that tell nothing."""
