"""Formats of text, numbers, units, dates and codes, and standardising them.

A fix restates only where the other rows bear out its reading of the cell. Conversion is in decimal
arithmetic: metric prefixes are exact, and other units are rounded at least two digits finer than
the values given.
"""
