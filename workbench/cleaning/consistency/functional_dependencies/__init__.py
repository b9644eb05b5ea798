"""Discovering approximate functional dependencies, and repairing their violations by vote."""
