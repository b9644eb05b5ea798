"""Missing values: detection, sentinels, missingness patterns, imputation and deletion."""
