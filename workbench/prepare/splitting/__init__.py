"""Train and test splits, and folds."""
