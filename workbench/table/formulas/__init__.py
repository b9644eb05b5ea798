"""The formula language of rules, computed columns and row filters."""
