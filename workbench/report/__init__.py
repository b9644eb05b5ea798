"""The provenance report."""
