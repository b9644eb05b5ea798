"""Examples of the steps that reviewing by hand makes."""

_TWINS = {"step": "merge_rows", "rows": [1, 4], "groups": [0, 0]}

REVIEW_EXAMPLES = [
    {"step": "declare_not_applicable", "columns": ["size"]},
    {"step": "declare_not_applicable", "columns": ["size"], "where": "if", "condition": "id='r4'"},
    _TWINS,
    {**_TWINS, "keep": "newest", "newest_by": "seen"},
    {**_TWINS, "keep": "last", "fill": ["city", "size"]},
    {**_TWINS, "keep": "most_complete", "take": {"city": 4}},
]
