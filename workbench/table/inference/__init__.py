"""Inferring what a column means from its values and its name."""

from workbench.table.column_names import name_words

__all__ = ["name_words"]
