"""Inferring what a column means from its values and its name."""
