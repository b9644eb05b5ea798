"""Totals, footnotes and repeated headers go by rule, so next month's go too."""

import random
import runpy

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import cells

HEADER = "item,qty,cost"


def records(count, seed=0):
    chance = random.Random(seed)
    return [
        (f"Part {seed}-{n}", chance.randint(1, 90), chance.randint(5, 900)) for n in range(count)
    ]


def total(rows, label="Total"):
    return label, sum(row[1] for row in rows), sum(row[2] for row in rows)


def text_of(lines):
    rows = (line if isinstance(line, str) else ",".join(map(str, line)) for line in lines)
    return "\n".join([HEADER, *rows, ""])


A, B, C = records(30, 1), records(41, 2), records(1, 3)
GYM = [("Total Fitness", 12, 340)]
MAY = [*A[:9], HEADER, *A[9:20], total(A[:20]), "", "Source: the depot"]
JUNES = {
    "more rows": [*A, *B, total(A + B), "Source: the depot"],
    "nothing to remove": A,
    "subtotals": [
        *[*A, total(A, "Subtotal"), *C, total(C, "Subtotal"), *B, total(B, "Subtotal")],
        total(A + B + C, "Grand total"),
    ],
    "nested totals": [
        *[*A[:9], total(A[:9], "Ely total"), *A[9:], total(A[9:], "Rye total")],
        *[total(A, "Total South"), *B, total(B, "Total North"), total(A + B, "TOTAL:")],
    ],
    "pages": [*A, HEADER, *B[:20], HEADER.upper(), *B[20:], total(A + B, "Summe")],
    "a total that is off": [*A, total([*A, ("", 7, 70)])],
    "no label": [*A, total(A, "")],
    "subtotals with no label": [*A, total(A, ""), *B, total(B, ""), total(A + B)],
    "a note below the total": [*A, total(A), "Draft", "Ask Kim"],
    "a note in other words": [*B, "Figures are provisional"],
    "a signature": [*B, "Prepared by finance,,"],
    "a firm named so": [*A[:5], *GYM, *A[5:], total(A + GYM)],
    "such a firm last": [*A, *GYM],
    "a record that equals the sum": [*A, total(A, "Part 9-9")],
    "a sparse last record": [*A, ("Spare wheel", "", "")],
    "one after an empty line": [*A, "", ("Part 9-9", "", "")],
}


def items(lines):
    named = (line[0] for line in lines if isinstance(line, tuple))
    return [name for name in named if name.startswith(("Part", "Spare", "Total Fitness"))]


@pytest.fixture
def may(open_text):
    project = open_text(text_of(MAY), "may.csv")
    project.accept("likely")
    assert cells(project, "item") == items(MAY)
    return project


@pytest.mark.parametrize("june", JUNES)
def test_a_recipe_keeps_just_the_records(may, open_text, june):
    project = open_text(text_of(JUNES[june]))
    project.replay(may.recipe())
    assert cells(project, "item") == items(JUNES[june])


@pytest.mark.parametrize("june", JUNES)
def test_accepting_in_bulk_takes_no_record(open_text, june):
    project = open_text(text_of(JUNES[june]))
    project.accept("possible")
    assert set(cells(project, "item")) >= set(items(JUNES[june]))


@pytest.mark.parametrize("part_bytes", [10**6, 300])
def test_a_batch_removes_the_same_from_each_file(may, tmp_path, part_bytes):
    pytest.importorskip("dask")
    from workbench.batch.running import run_batch

    paths = [tmp_path / f"{name}.csv" for name in JUNES]
    for path, lines in zip(paths, JUNES.values(), strict=True):
        path.write_text(text_of(lines))
    run_batch(may.recipe(), paths, tmp_path / "out", part_bytes=part_bytes)
    parts = sorted((tmp_path / "out" / "data").iterdir())
    kept = pd.concat(map(pd.read_csv, parts)).item.tolist()
    assert kept == [name for lines in JUNES.values() for name in items(lines)]


def test_a_script_does_so_for_a_file_and_for_a_frame(may, tmp_path):
    may.save_script(tmp_path / "clean.py")
    clean = runpy.run_path(str(tmp_path / "clean.py"))["clean"]
    (path := tmp_path / "june.csv").write_text(text_of(JUNES["subtotals"]))
    for source in (path, pd.read_csv(path)):
        assert cells(clean(source), "item") == items(JUNES["subtotals"])


def test_a_kind_that_is_new_this_month_goes_too(open_text):
    may = open_text(text_of([*A, total(A)]), "may.csv")
    may.accept("likely")
    june = open_text(text_of(MAY))
    june.replay(may.recipe())
    assert cells(june, "item") == items(MAY)


def test_one_accepted_row_stands_for_its_kind(open_text):
    project = open_text(text_of(JUNES["subtotals"]), "may.csv")
    [finding] = [each for each in project.check() if each.title == "Totals rows"]
    entry = project.apply(finding.fix_steps[0].limited_to(np.array([31])))
    assert entry.effect.rows_removed == 1
    again, june = workbench.open(project.source.path), open_text(text_of(JUNES["nested totals"]))
    for other in (again, june):
        other.replay(project.recipe())
    assert cells(again, "item") == cells(project, "item")
    assert cells(june, "item") == items(JUNES["nested totals"])


def test_the_rule_holds_after_steps_that_hide_the_evidence(open_text):
    project = open_text(text_of(MAY), "may.csv")
    project.apply({"step": "delete_columns", "columns": ["item"]})
    project.apply({"step": "rename_column", "column": "qty", "name": "count"})
    project.apply({"step": "remove_non_records"})
    june = open_text(text_of(JUNES["pages"]))
    june.replay(project.recipe())
    assert cells(june, "count") == [str(row[1]) for row in A + B]


@pytest.mark.parametrize(
    "text",
    [
        "name,n\nAna,1\nBo,2\nCy,3\n,6\n",
        "name,n\nAna,1\n,2\nCy,3\nDi,4\nEd,5\n,15\n",
        "name,n\nAna,3\nBo,4\nTotal Fitness,7\nCy,5\n",
        "year,sex,a,b\n" + "".join(f"{y},F,1,2\n{y},M,3,4\n{y},Total,4,6\n" for y in (1, 2))[:-12],
        "band,sold,year\nAbba,4,1974\nBlur,2,1991\nCher,5,1966\n*NSYNC,,\n",
    ],
)
def test_a_coincidence_is_no_total(open_text, text):
    project = open_text(text)
    project.accept("possible")
    assert len(project.table) == len(project.source.table)


def test_a_total_may_repeat_what_every_row_says(open_text):
    rows = [f"EUR;{name};{qty},50" for name, qty, _ in A[:6]]
    amount = sum(row[1] for row in A[:6]) + 3
    project = open_text("\n".join(["currency;item;amount", *rows, f"EUR;Total;{amount},00"]))
    project.accept("likely")
    assert cells(project, "item") == items(A[:6])


def mean(rows, label="Average", digits=2):
    return label, *(round(figure / len(rows), digits) for figure in total(rows)[1:])


WITH_ZERO = [*A, ("Part 0", 0, 0)]


@pytest.mark.parametrize(
    "lines",
    [
        [*A, mean(A)],
        [*WITH_ZERO, mean(WITH_ZERO, "Mean:", 0)],
        [*B, total(B), mean(B, "Durchschnitt", 1)],
        [*B, mean(B), total(B), "Source: the depot"],
        [total(B), *B],
    ],
)
def test_closing_means_and_a_leading_total_go_too(may, open_text, lines):
    june = open_text(text_of(lines), "june.csv")
    june.replay(may.recipe())
    assert cells(june, "item") == items(lines)


@pytest.mark.parametrize(
    "lines",
    [
        [*A, ("Average", 3, 8)],
        [*A, mean(A), *B],
        [("Good", 10, 4), ("Poor", 20, 6), ("Average", 15, 5)],
    ],
)
def test_a_grade_called_average_is_a_record(open_text, lines):
    assert not open_text(text_of(lines), "grades.csv").table.remarks
