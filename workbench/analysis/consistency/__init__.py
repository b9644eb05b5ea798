"""Discovering what holds between the columns of a table, and the rows that break it."""
