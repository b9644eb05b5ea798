"""Archives, and files that cannot be read."""

import bz2
import contextlib
import gzip
import io
import random
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.io.support import read, refusal, rows_of, workbook
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.options import ReadOptions
from workbench.io.reading import read_file

TEXT = b"item,qty\nbolt,40\n"
ROWS = [["item", "qty"], ["bolt", "40"]]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def parquet():
    content = io.BytesIO()
    pq.write_table(pa.table({"item": ["bolt"], "qty": [40]}), content)
    return content.getvalue()


FILES = {
    "a.csv.gz": gzip.compress(TEXT, mtime=0),
    "a.csv.bz2": bz2.compress(TEXT),
    "a.jsonl.gz": gzip.compress(b'{"item": "bolt", "qty": 40}', mtime=0),
    "a.zip": zipped({"__MACOSX/._a.csv": b"\0", "readme.txt": b"Hello", "in/a.csv": TEXT}),
    "book.zip": zipped({"a.xlsx": workbook(Stock=[ROWS[0], ["bolt", 40]])}),
    "a.xlsx": workbook(Stock=[ROWS[0], ["bolt", 40]]),
    "a.parquet": parquet(),
    "a.json": b'[{"item": "bolt", "qty": 40}]',
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_known_by_its_content(name):
    assert rows_of(read(FILES[name], name.upper())) == ROWS
    assert rows_of(read(FILES[name], "misnamed.csv")) == ROWS


def test_text_named_as_a_workbook_is_read_as_text():
    assert rows_of(read(TEXT, "export.xls")) == ROWS


def test_a_file_of_an_archive_can_be_chosen():
    data = zipped({"a.csv": b"x,y\n1,2\n", "b.csv": TEXT})
    assert "also holds “b.csv”" in read(data, "two.zip").doubts[0]
    assert rows_of(read(data, "two.zip", member="b.csv")) == ROWS
    assert "only a.csv and b.csv" in refusal(data, "two.zip", member="c.csv")


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_refused(name):
    assert refusal(FILES[name][:-12], name).startswith(f"Cannot read {name}: it is ")


@pytest.mark.parametrize("name", FILES)
def test_damage_anywhere_is_at_worst_refused(name):
    chance = random.Random(3)
    for _ in range(15):
        data = bytearray(FILES[name])
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        with contextlib.suppress(WorkbenchError):
            assert read(bytes(data), name).table.columns


@given(st.text(st.sampled_from(list('a1 ,;\t"\n\r#é\0')), max_size=30))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(WorkbenchError):
        assert read(text).table.columns


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "a.csv", "is empty"),
        (b"", "a.xlsx", "is empty"),
        (b"\xef\xbb\xbf \r\n", "a.csv", "is empty"),
        (b",,\n,,\n", "a.csv", "has no values"),
        (random.Random(1).randbytes(5_000), "a.csv", "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "a.csv", "binary"),
        (bytes(5_000), "a.csv", "binary"),
        (b"%PDF-1.7\n1 0 obj\n", "a.csv", "PDF"),
        (b"<html><table></table></html>", "a.xls", "web page"),
        (zipped({"a.png": b"", "b.png": b""}), "a.zip", "holds no table"),
        (zipped({"[Content_Types].xml": b""}), "a.docx", "not a workbook"),
        (workbook(Empty=[]), "a.xlsx", "sheets are empty"),
        (TEXT, "a.parquet", "not a Parquet file"),
        (b'[{"a": 1},\n{"a": }]', "a.json", "line 2, character 7"),
        (b"[]", "a.json", "no records"),
        (b"7", "a.json", "single value"),
        (b"[" * 100_000, "a.json", "nested deeper"),
        (b'{"a":' * 150 + b"1" + b"}" * 150, "a.json", "nested deeper"),
        (b"a," * 20_001 + b"\n", "a.csv", "limit is 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(data, name, cause):
    assert cause in refusal(data, name)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path / "gone.csv", tmp_path):
        with pytest.raises(WorkbenchError, match=f"Cannot read .*{path.name}: "):
            read_file(path, ReadOptions())


def test_what_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "most_bytes", lambda: 1_000_000)
    text = b"a,b\n" + b"1,2\n" * 500_000
    assert "free memory" in refusal(gzip.compress(text), "a.gz")
    assert "free memory" in refusal(zipped({"a.csv": text}), "a.zip")


def test_a_lone_cell_in_a_sheets_far_corner_is_refused():
    data = workbook(lambda book: book["Far"].cell(1_048_576, 16_384, "x"), Far=[["a"]])
    assert "1,048,576 rows by 16,384 columns" in refusal(data, "a.xlsx")


def test_a_long_cell_is_read_up_to_the_limit(monkeypatch):
    text = f'id,note\n1,a\n2,"{"x" * 5_000_000}"\n3,b\n'
    assert len(rows_of(read(text))[2][1]) == 5_000_000
    monkeypatch.setattr(limits, "LONGEST_CELL", 1_000_000)
    assert "longer than the limit" in refusal(text)
