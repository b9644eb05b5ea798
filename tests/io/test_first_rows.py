import gzip

import pandas as pd
import pytest

from tests.io.support import rows_of
from workbench.io import first_rows as module
from workbench.io.first_rows import first_rows
from workbench.io.options import ReadOptions
from workbench.io.reading import read_file

FRAME = pd.DataFrame({"n": range(300), "note": ["Zoë,\nin\nfour\nlines"] * 300})
WRITERS = {
    "plain.csv": lambda path: FRAME.to_csv(path, index=False),
    "wide.txt": lambda path: FRAME.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "lines.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "typed.parquet": FRAME.to_parquet,
}


@pytest.fixture(autouse=True)
def all_files_are_large(monkeypatch):
    for name, size in {
        "LARGE_TEXT_BYTES": 0,
        "LARGE_PARQUET_CELLS": 1,
        "MANY_ROWS": 1,
        "_HEAD_BYTES": 999,
    }.items():
        monkeypatch.setattr(module, name, size)


@pytest.mark.parametrize("name", WRITERS)
def test_the_first_rows_are_those_of_the_whole_file(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    first = rows_of(first_rows(path))
    assert 10 < len(first) < 300
    assert first == rows_of(read_file(path, ReadOptions()))[: len(first)]


def test_what_cannot_be_read_in_part_is_left_to_the_real_reading(tmp_path):
    contents = {
        "packed.csv.gz": gzip.compress(FRAME.to_csv().encode(), 0),
        "list.json": FRAME.to_json(orient="records", indent=1).encode(),
        "cut.parquet": FRAME.to_parquet()[:-9],
        "empty.csv": b"",
    }
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    assert {first_rows(tmp_path / name) for name in [*contents, "absent.csv", "."]} == {None}
