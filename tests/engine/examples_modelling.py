"""Examples of the steps that split, resample, select and reduce."""

SELECTIONS = (
    *("correlation", "variance", "chi_squared", "mutual_information"),
    *("forward", "backward", "recursive", "tree_importance", "lasso"),
)
MODELLING = [
    {"step": "split", "test_share": 0.3, "stratify": "city"},
    {"step": "split", "method": "repeated_holdout", "folds": 3, "fold": 2},
    {"step": "split", "method": "k_fold", "folds": 3, "stratify": "size"},
    {"step": "split", "method": "leave_one_out", "fold": 2},
    {"step": "split", "method": "by_group", "column": "city"},
    {"step": "split", "method": "group_k_fold", "column": "city", "folds": 2},
    {"step": "sample"},
    {"step": "sample", "method": "stratified", "column": "city"},
    {"step": "sample", "method": "cluster", "column": "city"},
    {"step": "balance", "target": "city", "method": "weights"},
    {"step": "balance", "target": "city", "method": "undersample"},
    *({"step": "select_features", "target": "city", "method": m, "keep": 1} for m in SELECTIONS),
    {"step": "remove_redundant", "target": "city", "threshold": 0.01},
    {"step": "encode_dates", "columns": ["seen"]},
    {"step": "complete_numbers", "columns": ["size"]},
    {"step": "standardise_features", "columns": ["size"]},
    {"step": "pca", "columns": ["size"]},
    {"step": "average_columns", "columns": ["size"]},
    {"step": "sample", "method": "with_replacement", "size": 12},
    {"step": "balance", "target": "city", "method": "oversample"},
    {"step": "balance", "target": "city", "method": "smote"},
]
