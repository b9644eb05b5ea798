"""Sampling rows, and balancing classes."""
