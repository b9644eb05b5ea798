"""Discretisation and smoothing."""
