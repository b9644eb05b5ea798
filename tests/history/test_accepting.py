"""Accepting in bulk only restates. A fix that replaces takes a decision on its finding."""

import pytest
from typer.testing import CliRunner

from tests.support import cells, contents, project_of
from workbench import WorkbenchError
from workbench.cli.commands import app
from workbench.engine.fix import Fix

TOWNS = ["Ashby", "Brill", "Corfe", "Deal", "Ely", "Frome"]
GOODS = ["Nails", "Glue", "Paint", "Twine", "Tape", "Wire", "Sand"]


def addresses(**town_by_row):
    towns = [town_by_row.get(f"r{row + 1}", TOWNS[row % 6]) for row in range(120)]
    return {"id": range(120), "zip": [f"Z{row % 6}00" for row in range(120)], "town": towns}


def sums():
    home, away = ([5 + row * step % 37 for row in range(90)] for step in (7, 12))
    total = [h + a + 3 * (row == 40) for row, (h, a) in enumerate(zip(home, away, strict=True))]
    return {"id": range(90), "home": home, "away": away, "total": total}


def deliveries(copies, key="delivery_id"):
    lines = [
        (f"D{100 + n}", GOODS[n % 7], f"2031-{n % 12 + 1:02}-{n % 28 + 1:02}") for n in range(60)
    ]
    rows = [line for n, line in enumerate(lines) for _ in range(copies(n))]
    columns = dict(zip((key, "item", "sent"), zip(*rows, strict=True), strict=True))
    return {name: values for name, values in columns.items() if name}


REPLACING = {
    "a vote": addresses(r1="Deal"),
    "a filled gap": addresses(r2=""),
    "a recomputed total": sums(),
    "a moved decimal point": {
        "id": range(61),
        "depth": [*(f"{40 + row * 13 % 90 / 10:.1f}" for row in range(60)), "437"],
    },
    # One pair of common values may be chance. A run of rows that comes again is not.
    "equal rows with no id": {
        name: values + values[9:14] for name, values in deliveries(lambda n: 1, key=None).items()
    },
    "a line for each item, under one id": deliveries(lambda n: 1 + n % 2),
}


@pytest.mark.parametrize("confidence", ["sure", "likely", "possible"])
@pytest.mark.parametrize("name", REPLACING)
def test_no_confidence_is_enough_to_replace(name, confidence):
    project = project_of(**REPLACING[name])
    assert project.accept(confidence) == []
    assert project.steps == []


@pytest.mark.parametrize("name", REPLACING)
def test_what_awaits_a_decision_is_listed_and_can_be_accepted(name):
    project = project_of(**REPLACING[name])
    before = contents(project.table)
    accepted = project.accept("likely")
    assert "1 other fix awaits a decision" in repr(accepted)
    assert "replaces" in set(project.findings().fix)
    assert project.accept(accepted.awaiting[0])
    assert contents(project.table) != before
    assert project.accept("likely").awaiting == []
    project.undo()
    assert contents(project.table) == before


@pytest.mark.parametrize(
    "columns",
    [deliveries(lambda n: 1 + (n == 9)), {n: c * 2 for n, c in deliveries(lambda n: 1).items()}],
    ids=["entered twice", "pasted twice"],
)
def test_a_copy_with_the_same_id_goes_in_bulk(columns):
    project = project_of(**columns)
    project.accept("sure")
    assert cells(project, "delivery_id") == [f"D{100 + n}" for n in range(60)]


def test_the_findings_file_gives_the_type_of_each_cells_fix():
    project = project_of(**addresses(r1="Deal", r2=" Brill"), note=["", *range(119)])
    lines = project.findings().dropna(subset="row")
    assert dict(zip(zip(lines.row, lines.column, strict=True), lines.fix, strict=True)) == {
        (1, "town"): "replaces",
        (2, "town"): "restates",
        (1, "note"): "",
    }


def test_a_list_of_overlapping_findings_is_one_action():
    project = project_of(**addresses(r1="Deal", r2=" Brill", r3="CORFE", r4="Ely "))
    project.accept(project.check())
    assert cells(project, "town") == addresses()["town"]
    project.undo()
    assert project.steps == []


def test_an_old_finding_replaces_only_what_it_showed_and_still_holds():
    project = project_of(
        **{n: list(c) * 3 for n, c in addresses().items() if n != "id"}, id=range(360)
    )
    for row, town in ((1, "Deal"), (2, "Ely")):
        project.apply({"step": "edit_cell", "row": row, "column": "town", "after": town})
    (finding,) = project.accept("likely").awaiting
    project.judge(finding, rows=[2])
    project.apply({"step": "edit_cell", "row": 3, "column": "town", "after": "Frome"})
    project.accept(finding)
    assert cells(project, "town")[:3] == ["Ashby", "Ely", "Frome"]


def test_what_cannot_be_accepted_is_refused():
    project = project_of(id=range(9), size=["", *range(8)])
    gap = next(finding for finding in project.check() if finding.kind == "gap")
    for wrong, words in ((gap, "has no fix"), (7, "a confidence"), (project.findings(), "`check`")):
        with pytest.raises(WorkbenchError, match=words):
            project.accept(wrong)


def test_a_fix_must_have_a_type():
    with pytest.raises(TypeError):
        Fix()


def test_the_command_says_what_awaits_a_decision(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    project_of(**addresses(r1="Deal", r2=" Brill")).export(source)
    said = CliRunner().invoke(app, ["clean", str(source), "-o", str(output), "--accept", "likely"])
    assert "1 other fix awaits a decision" in said.output
    assert "Disagrees with zip: town (1)" in said.output
    assert output.read_text("utf-8").splitlines()[1:3] == ["0,Z000,Deal", "1,Z100,Brill"]


def test_bulk_fixes_keep_every_record_of_the_sample(hospital):
    hospital.accept("likely")
    assert set(cells(hospital, "admission_id")) == set(cells(hospital.source, "admission_id"))
