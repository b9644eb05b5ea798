"""What checks keep from one scan to the next does not change what they find."""

import numpy as np
import pytest

import workbench
from tests.benchmarks.dirty_table import dirty_columns, write_dirty_table
from tests.invented import Inventor
from tests.support import project_of
from workbench.cleaning.duplicates import pair_search, record_linkage
from workbench.engine.findings_file import finding_lines
from workbench.engine.scanner import Scanner
from workbench.linkage.match_fields import MatchField
from workbench.linkage.token_weights import TokenIndex
from workbench.table.arrays import texts
from workbench.table.cells import Cells


def lines(table):
    return [batch.to_pydict() for batch in finding_lines(Scanner().scan(table), table)]


@pytest.mark.parametrize("copied", [["zip"], ["city", "placed", "total"]])
def test_a_scan_after_an_edit_finds_what_a_first_scan_would(tmp_path, copied):
    write_dirty_table(tmp_path / "orders.csv", 4_000)
    table = workbench.open(tmp_path / "orders.csv").table
    before = lines(table)
    row = table["zip"].rows_with(table["zip"].counts >= 6)[:1]
    for column in table.only(copied).columns:
        edited = column.cells.replaced(row, column.text_at(np.array([3_000])))
        table = table.replacing(column.with_cells(edited))
    again = lines(table)
    for column in table.columns:
        column.cells.release()
    assert again == lines(table)
    assert again != before


def test_matches_are_searched_again_only_if_a_field_says_something_else(monkeypatch):
    columns = {name: cells.to_pylist() for name, cells in dirty_columns(200).items()}
    columns = {name: [*columns[name], columns[name][0]] for name in ("customer", "city", "amount")}
    columns["customer"][-1] = columns["customer"][0] + "x"
    project = project_of(**columns)
    searches, search = [], pair_search.candidate_pairs
    monkeypatch.setattr(pair_search, "candidate_pairs", lambda *a: searches.append(1) or search(*a))

    def matched():
        return record_linkage.match_records(project.table).groups().positions.tolist()

    assert matched() == [0, 200]
    project.apply({"step": "recase", "columns": ["customer"], "case": "upper"})
    assert (matched(), len(searches)) == ([0, 200], 1)
    other = {columns["customer"][-1].upper(): "WYN QUILL"}
    project.apply({"step": "replace_values", "columns": ["customer"], "mapping": other})
    assert (matched(), len(searches)) == ([], 2)


def groups_of(table):
    found = record_linkage.match_records(table).groups()
    ids = table.rows.ids[found.positions]
    return {frozenset(ids[found.of_rows == group].tolist()) for group in range(len(found))}


@pytest.fixture
def searches(monkeypatch):
    """Searches are kept up for small tables too, and the full ones are counted."""
    counted, search = [], pair_search.candidate_pairs
    monkeypatch.setattr(pair_search, "ROWS_WORTH_UPKEEP", 0)
    monkeypatch.setattr(pair_search, "candidate_pairs", lambda *a: counted.append(1) or search(*a))
    return counted


@pytest.mark.parametrize("kind", ["people", "households", "companies"])
def test_a_search_that_is_kept_up_finds_what_a_new_one_would(searches, kind):
    inventor = Inventor(1)
    columns, copies = inventor.table(kind, 2_000, 150)
    project, name = project_of(**columns), next(iter(columns))
    before = groups_of(project.table)
    gone, spoilt = sorted(pair for pair in copies if frozenset(pair) in before)[:2]
    original, retyped, copied = sorted(set(range(1, 60)) - set().union(*copies))[:3]

    def edit(row, **cells):
        for column, after in cells.items():
            project.apply({"step": "edit_cell", "row": row, "column": column, "after": str(after)})
            groups_of(project.table)

    project.apply({"step": "delete_rows", "rows": [gone[0]]})
    assert groups_of(project.table) == before - {frozenset(gone)}
    project.undo()
    assert groups_of(project.table) == before
    record = {column: cells[original - 1] for column, cells in columns.items()}
    edit(retyped, **record | {name: record[name] + "x"})
    edit(copied, **record)
    edit(spoilt[0], **getattr(inventor, kind)()[0])
    project.apply({"step": "delete_rows", "rows": [original]})
    kept_up = groups_of(project.table)
    assert len(searches) == 1
    assert kept_up == before - {frozenset(spoilt)} | {frozenset((retyped, copied))}
    pair_search._latest.clear()
    assert groups_of(project.table) == kept_up
    assert len(searches) == 2


def test_a_search_starts_again_once_many_rows_have_changed(searches):
    project = project_of(**Inventor().table("people", 1_000, 20)[0])
    counts = []
    for first in (1, 13, 25, 37):
        project.apply({"step": "delete_rows", "rows": list(range(first, first + 12))})
        groups_of(project.table)
        counts.append(len(searches))
    assert counts == [1, 1, 2, 2]


@pytest.mark.parametrize("seed", range(12))
def test_an_edited_field_compares_like_one_made_afresh(seed):
    chance = np.random.default_rng(seed)
    words = ["", "ann lee", "Ann-Lee", "lee", "Élan 7", "zed ann", "a a b", "n/a", "yew", "abe lee"]
    numbers = ["", "1.5", "1.50", "-2", "3e2", "17", "0.25", "lots", "9", "few"]
    values = numbers if seed % 2 else words
    cells = chance.choice(values[1:6], 60).tolist()
    column = project_of(value=cells, other=range(60)).table["value"]
    field, rows = MatchField(column), np.arange(60)
    for _ in range(3):
        at, new = chance.choice(60, 3, replace=False), texts(chance.choice(values, 3).tolist())
        field = field.edited(at, column.with_cells(Cells.of(new)))
        column = column.with_cells(column.cells.replaced(at, new))
    fresh = MatchField(column)
    assert fresh.kind == field.kind == ("amount" if seed % 2 else "words")
    assert field.written_at(rows).equals(fresh.written_at(rows))
    assert np.array_equal(*(np.argsort(f.codes_at(rows), kind="stable") for f in (field, fresh)))
    assert np.array_equal(*(f.shares(f.codes_at(rows)) for f in (field, fresh)))
    if field.kind == "words":
        afresh, codes = TokenIndex(field.spelled), np.arange(len(field))
        shares = [each.overlap(codes, codes[::-1]).of_lighter for each in (field.words, afresh)]
        assert shares[0] == pytest.approx(shares[1])
