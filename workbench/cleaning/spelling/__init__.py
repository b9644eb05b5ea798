"""Misspellings and variants of letter case, found by clustering the values of a column."""
