"""Drift: how a delivery differs from an earlier one, of which only a profile is needed."""
