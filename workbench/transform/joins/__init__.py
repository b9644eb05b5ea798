"""Joining, looking up and appending a second table."""
