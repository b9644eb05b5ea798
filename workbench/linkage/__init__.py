"""The matcher behind near-duplicates and similarity joins: blocking, comparison and scoring."""
