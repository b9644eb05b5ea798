"""Conversion from and to pandas DataFrames."""
