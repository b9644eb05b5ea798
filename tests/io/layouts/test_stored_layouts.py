"""A layout is kept by recipes and ledgers, and work of format 1 is read as it was."""

from dataclasses import replace

import pytest

import workbench
from tests.io.support import read, rows_of
from workbench.io.options import PLAIN_LAYOUT, ReadOptions
from workbench.project.verifying import verify

STOCK = "Item,Qty\nbolt,4\nnut,7\npin,9\n"
HOMES = "Town,Men,,Women,\n,old,young,old,young\n ely,1,2,3,4\nEye,5,6,7,8\n"
STAFF = "Name,Age,Pay\nAnn,31,5\nBob,45,6\n"
TRIM = {"step": "trim", "columns": ["Town"]}


@pytest.fixture
def put(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_next_month_finds_the_chosen_table_wherever_it_stands(put):
    may = workbench.open(put("may.csv", f"{STOCK}\nHomes in May\n{HOMES}"), table=2)
    may.apply(TRIM)
    june = workbench.open(put("june.csv", f"{STOCK}\n{STAFF}\nHomes in June\n{HOMES}Rye,1,1,1,1\n"))
    [note] = june.replay(may.recipe().to_json())
    assert "table 3 of 3" in note
    assert [row[0] for row in rows_of(june.table)] == ["Town", "ely", "Eye", "Rye"]


@pytest.mark.parametrize("options", [{}, PLAIN_LAYOUT])
def test_a_ledger_verifies_with_its_layout_or_with_none(put, tmp_path, options):
    path = put("may.csv", f"{HOMES}\n{STOCK}")
    project = workbench.open(path, **options)
    # A ledger of format 1 says nothing of the layout.
    project = type(project)(replace(project.source, asked=ReadOptions()))
    project.apply(TRIM)
    project.export(tmp_path / "clean.csv")
    project.export_ledger(tmp_path / "ledger.csv")
    assert verify(path, tmp_path / "ledger.csv", tmp_path / "clean.csv").agrees


def test_a_recipe_of_format_1_reads_the_cells_as_they_stand(put):
    path = put("may.csv", f"{HOMES}\n{STOCK}")
    plain = workbench.open(path, **PLAIN_LAYOUT)
    plain.apply({"step": "trim", "columns": ["Town", "column_3"]})
    project = workbench.open(path)
    project.replay(plain.recipe().to_json() | {"format": 1, "reading": {"header": True}})
    assert rows_of(project.table) == rows_of(plain.table)


def test_a_project_of_format_1_pins_the_plain_layout():
    source = replace(read(STOCK), resolved=ReadOptions(header=True, header_row=1))
    assert source.options == ReadOptions(header=True, **PLAIN_LAYOUT)
