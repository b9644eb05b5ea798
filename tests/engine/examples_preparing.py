"""An example of each way to fill, treat, scale, bin and encode, for the contract suite."""

_SIZE, _CITY = {"columns": ["size"]}, {"columns": ["city"]}
_MODELS = ("knn", "regression", "bayesian", "tree")
_FILLS = [
    {**_SIZE, "method": "mean", "by": "city", "flag": True},
    {**_CITY, "method": "mode", "by": "seen"},
    {**_SIZE, "method": "carry_forward"},
    {**_CITY, "method": "carry_forward", "order_by": "id", "longest_gap": 2},
    {**_SIZE, "method": "interpolate"},
    *({**_SIZE, "method": method, "predictors": ["city", "seen"]} for method in _MODELS),
    *({**_CITY, "method": method, "predictors": ["size"]} for method in _MODELS),
]
_OUTLIERS = [
    {"rule": "robust_z"},
    {"rule": "iqr", "quartiles": "linear"},
    {"rule": "z_score", "by": "seen", "threshold": 0.1},
    {"rule": "mahalanobis", "threshold": 2, "action": "remove"},
    {"rule": "isolation_forest", "action": "set_missing"},
    {"rule": "clusters", "clusters": 2, "action": "remove"},
]
_SCALES = [
    *({"method": method} for method in ("robust", "decimal", "log")),
    {"method": "divide", "divisor": 1000},
    {"method": "z_score", "mean": 0, "deviation": 4},
]
_BINS = [
    {"method": "equal_width"},
    {"method": "equal_frequency", "bins": 2, "output": "boundary"},
    {"method": "quantile", "output": "median"},
    {"method": "custom", "edges": [20], "labels": ["small", "large"]},
    {"method": "custom", "edges": [20], "output": "mean"},
    {"method": "valleys"},
    {"method": "clustering", "bins": 2},
    *({"method": method, "target": "city", "bins": 2} for method in ("tree", "chi_merge")),
]
_ENCODINGS = [
    {"method": "one_hot"},
    {"method": "one_hot", "max_levels": 2, "drop_first": True},
    {"method": "ordinal", "order": ["Oslo", "Rome", "rome", "ParÃ©"]},
    {"method": "binary", "positive": "Rome"},
    {"method": "frequency"},
    *({"method": "target", "target": target} for target in ("size", "note")),
    {"method": "text", "components": 2},
]

PREPARING = [
    *({"step": "impute", **fill} for fill in _FILLS),
    {"step": "delete_incomplete_rows"},
    {"step": "delete_incomplete_rows", **_SIZE},
    {"step": "delete_sparse_columns", "percent": 20},
    *({"step": "treat_outliers", **_SIZE, **rule} for rule in _OUTLIERS),
    *({"step": "scale", **_SIZE, **scale} for scale in _SCALES),
    *({"step": "bin", **_SIZE, **bins} for bins in _BINS),
    {"step": "smooth_by_regression", **_SIZE, "predictor": "seen"},
    *({"step": "encode", **_CITY, **encoding} for encoding in _ENCODINGS),
    {"step": "add_lags", **_SIZE, "time": "seen", "lags": [1], "windows": [2]},
    {"step": "add_lags", **_CITY, "time": "size", "by": ["city"], "lags": [1], "unit": "days"},
]
