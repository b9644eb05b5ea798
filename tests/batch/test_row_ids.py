"""Rows that steps make in different parts never share an id."""

import pytest

from tests.batch.support import joined_parts, ledger_in
from workbench.batch.running import run_batch
from workbench.project.project import Project
from workbench.project.verifying import verify

ITEMS = {"step": "items_to_rows", "column": "tags"}
RECIPES = {
    "items": [ITEMS],
    "two steps": [ITEMS, {"step": "items_to_rows", "column": "sizes"}],
    "unpivot": [{"step": "unpivot", "columns": ["tags", "sizes"]}],
    "summary": [{"step": "aggregate", "by": "name", "summaries": [{"summary": "rows"}]}],
    "full join": [{"step": "join", "table": "b.csv", "on": [{"column": "name"}], "keep": "both"}],
}


@pytest.mark.parametrize("name", RECIPES)
def test_ids_that_clash_are_replaced(name, tmp_path, monkeypatch):
    # With so few keys, dozens clash.
    for module in ("table.row_ids", "batch.stages"):
        monkeypatch.setattr(f"workbench.{module}.KEYS_PER_STEP", 1_000)
    monkeypatch.setattr("workbench.batch.stages._IDS_AT_ONCE", 300)
    monkeypatch.chdir(tmp_path)
    source, out = tmp_path / "a.csv", tmp_path / "out"
    source.write_text("name,tags,sizes\n" + "".join(f"n{n},red|blue,S|M\n" for n in range(150)))
    (tmp_path / "b.csv").write_text("name,x\n" + "".join(f"n{n // 2},{n}\n" for n in range(400)))
    project = Project.open(source)
    for step in [*RECIPES[name], {"step": "recase", "columns": ["name"], "case": "upper"}]:
        project.apply(step)

    run_batch(project.recipe(), [source], out, exact=True, part_bytes=900)
    added = ledger_in(out).query("action == 'row_added'").row
    assert len(added) >= 150
    assert added.is_unique
    assert joined_parts(out) == project.export("whole.csv", exact=True).path.read_bytes()
    assert (result := verify(source, out / "ledgers", out / "data")), result.message
