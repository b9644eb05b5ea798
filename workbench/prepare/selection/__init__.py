"""Feature selection, and finding target leakage and label noise."""
