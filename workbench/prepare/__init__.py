"""Preparing a table for a model. Every step is fitted on training rows only."""
