"""Constraints between columns: functional dependencies, order, arithmetic and keys."""
