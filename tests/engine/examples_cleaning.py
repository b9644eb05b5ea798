"""Examples of the cleaning steps, for the contract suite."""

import pandas as pd

_CITIES = pd.DataFrame({"town": ["Rome", "Oslo", "Oslo", "Lima"], "land": ["IT", "NO", "NO", "PE"]})
_BY_CITY = {"table": _CITIES, "on": [{"column": "city", "there": "town"}]}
_LARGE = {"column": "size", "test": "more", "value": "20"}
_SUMMARIES = ("sum", "mean", "median", "min", "max", "deviation", "count", "distinct", "first")

CLEANING = [
    {"step": "lump_rare", "columns": ["city", "size"]},
    {"step": "find_replace", "columns": ["city"], "find": "o", "replace": "0"},
    {
        "step": "find_replace",
        "columns": ["size"],
        "find": r"(\d)5",
        "replace": r"\1",
        "pattern": True,
    },
    {"step": "move_values", "column": "id", "to": "city"},
    {"step": "move_values", "column": "city", "to": "size", "action": "swap", "where": _LARGE},
    {"step": "set_values", "column": "size", "formula": "size / 8", "where": _LARGE},
    {"step": "set_values", "column": "city", "value": "Big", "where": _LARGE},
    {"step": "look_up_values", "column": "size", "by": "city", "mapping": {"Rome": "7"}},
    {"step": "follow_dependency", "columns": ["city"], "determines": "size"},
    {"step": "round_numbers", "columns": ["size"], "decimals": -1},
    {"step": "convert_type", "columns": ["size"], "to": "number"},
    {"step": "convert_type", "columns": ["size"], "to": "text"},
    {"step": "convert_type", "columns": ["size"], "to": "date", "dates": "spreadsheet"},
    {"step": "convert_type", "columns": ["size"], "to": "date", "dates": "unix"},
    {"step": "split_column", "column": "seen", "separator": "-", "pieces": 3},
    {"step": "split_column", "column": "id", "by": "length", "keep": False},
    {"step": "split_column", "column": "seen", "by": "pattern", "separator": "[-/]"},
    {"step": "merge_columns", "columns": ["id", "city"], "keep": False},
    {"step": "extract", "column": "id", "pattern": r"(\pL)(\d)"},
    {"step": "compute_column", "formula": "size / 3", "name": "third"},
    {"step": "compute_column", "formula": "seen + 1"},
    {"step": "conditional_column", "cases": [{**_LARGE, "then": "large"}], "otherwise": "small"},
    {"step": "date_parts", "column": "seen", "parts": ["year", "weekday", "hour", "date"]},
    {"step": "age", "column": "seen", "day": "2040-01-01"},
    {"step": "date_from_parts", "year": "size", "month": "size"},
    {"step": "date_with_time", "date": "seen", "time": "size"},
    {"step": "filter_rows", "action": "keep", "where": [_LARGE]},
    {"step": "filter_rows", "action": "remove", "where": 'city = "Oslo"'},
    {"step": "sort_rows", "by": ["city", {"column": "size", "order": "descending"}]},
    {"step": "reorder_columns", "columns": ["seen", "city"]},
    {"step": "append", "table": _CITIES, "named": {"column": "city", "there": "town"}},
    *(
        {"step": "join", **_BY_CITY, "keep": keep}
        for keep in ("all", "matched", "unmatched", "both")
    ),
    {"step": "look_up", **_BY_CITY},
    {"step": "look_up", "table": _CITIES, "match": "similar", "by": _BY_CITY["on"]},
    {
        "step": "aggregate",
        "by": ["city"],
        "summaries": [
            {"summary": s, "column": "size"} for s in (*_SUMMARIES, "last", "mode", "list")
        ],
        "skip_unreadable": True,
    },
    {"step": "aggregate", "by": ["seen"], "period": "month", "summaries": [{"summary": "rows"}]},
    {"step": "pivot", "by": ["id"], "names_from": "city", "values_from": "size", "summary": "last"},
    {"step": "unpivot", "columns": ["city", "size"]},
    {"step": "transpose", "names_from": "id"},
    {"step": "number_rows"},
    {"step": "rename_items", "columns": ["seen"], "separator": "-", "mapping": {"02": "2"}},
    {"step": "rename_items", "columns": ["city"], "mapping": {"Oslo": ""}},
    {"step": "items_to_rows", "column": "seen", "separator": "-"},
    {"step": "items_to_columns", "column": "seen", "separator": "-", "most": 3},
    {"step": "remove_non_records", "column": "id", "labels": ["r7"]},
    {"step": "pseudonymise", "columns": ["id", "city"]},
    {"step": "perturb_numbers", "columns": ["size"], "amount": 20},
    {"step": "perturb_dates", "columns": ["seen"], "per": "city"},
]
