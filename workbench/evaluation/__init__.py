"""Running a history again with other rows set aside: folds, and cross-validation."""
