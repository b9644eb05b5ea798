"""Imputation: the step that fills gaps, and a module for each family of its methods.

Models learn from up to 50,000 rows. Nearest neighbours keep up to 5,000 training rows, and 100,000
values of other columns. Gaps that do not apply are never filled.
"""
