"""Imputation: the step that fills gaps, and a module for each family of its methods."""
