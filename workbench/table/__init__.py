"""Immutable tables, and what their values mean."""
