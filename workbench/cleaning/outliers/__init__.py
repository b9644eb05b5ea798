"""Outliers and values out of range: detection and treatment."""
