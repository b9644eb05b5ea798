"""Comparing a batch with what one process makes of the same rows."""

import csv
import io

import numpy as np
import pandas as pd

from tests.support import contents, replay_ledger

CLEANING = [
    {"step": "trim", "columns": ["city"]},
    {"step": "remove_duplicates", "columns": ["city", "size"]},
    {"step": "impute", "columns": ["size"], "method": "carry_forward"},
    {"step": "scale", "columns": ["size"], "method": "z_score"},
    {"step": "sort_rows", "by": ["city"]},
]


def orders(count, seed=0):
    """The text of a CSV file with gaps, repeats, padding, and line breaks inside quotes."""
    random, text = np.random.default_rng(seed), io.StringIO()
    cities = ["Rome", " Rome", "Oslo", "Lima", "", "N/A", 'Bern,\n"old"\ntown', "=1+1"]
    rows = zip(
        range(count),
        random.choice(cities, count),
        random.choice(["", "", "", "2.0", *map(str, range(count // 6 + 3))], count),
        random.choice(["", "2031-01-19", "19 Jan 2031", "2031-02-03", "2031-03-04"], count),
        strict=True,
    )
    csv.writer(text, lineterminator="\n").writerows([("id", "city", "size", "seen"), *rows])
    return text.getvalue()


def joined_parts(folder):
    first, *rest = (path.read_bytes() for path in sorted((folder / "data").iterdir()))
    return first + b"".join(part.split(b"\n", 1)[1] for part in rest)


def ledger_in(folder):
    types = {"step": int, "row": "Int64"} | dict.fromkeys(("column", "before", "after"), str)
    files = sorted((folder / "ledgers").iterdir())
    read = (
        pd.read_csv(f, dtype=types, keep_default_na=False, na_values={"row": ""}) for f in files
    )
    return pd.concat(read) if files else pd.DataFrame(columns=["step", "action", "row", "column"])


def assert_same(folder, project, tmp_path):
    """The table, byte for byte, and a ledger that names the same rows and leads to that table.
    The batch must have been run with `exact`."""
    expected = project.export(tmp_path / "expected.csv", exact=True).path.read_bytes()
    assert joined_parts(folder).decode() == expected.decode()
    ledger = ledger_in(folder)
    assert replay_ledger(project.source.table, ledger) == contents(project.table)

    def about_rows(lines):
        lines = lines[lines.row.notna()]
        return sorted(zip(lines.action, lines.row, lines.column, strict=True))

    assert about_rows(ledger) == about_rows(project.ledger())
