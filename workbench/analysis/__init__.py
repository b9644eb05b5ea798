"""What can be computed from a table without changing it."""
