"""Pseudonymisation, perturbation and k-anonymity."""
