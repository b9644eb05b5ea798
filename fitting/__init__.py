"""Fitting the scorer on real tables, as they are and spoiled. Run `python -m fitting --help`."""
