"""Examples of the cleaning steps, for the contract suite."""

CLEANING = [
    {"step": "rename_items", "columns": ["seen"], "separator": "-", "mapping": {"02": "2"}},
    {"step": "rename_items", "columns": ["city"], "mapping": {"Oslo": ""}},
]
