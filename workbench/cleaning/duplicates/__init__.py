"""Exact duplicates, and near-duplicates by record linkage."""
