"""A batch in this process's threads gives what one project gives."""

import json
import sys

import pandas as pd
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import workbench
from tests.batch.support import CLEANING, assert_same, joined_parts, ledger_in, orders
from tests.engine.test_step_contract import COLUMNS, EXAMPLES
from workbench.batch.running import run_batch
from workbench.cli.commands import app
from workbench.engine.step import parse_step
from workbench.errors import WorkbenchError
from workbench.project.project import Project
from workbench.project.verifying import verify
from workbench.recipes.recipe import Recipe

CONTRACT = pd.DataFrame({name: text.split("|") for name, text in COLUMNS.items()}).to_csv(
    index=False
)
SOURCE = Project.of_bytes(CONTRACT.encode(), "table.csv").source
NEED_THE_WHOLE = {
    *("split", "sample", "balance", "pivot", "transpose", "number_rows", "append"),
    *("pseudonymise", "perturb_numbers", "perturb_dates"),
}
# An example of each step, and of each way in which it reaches beyond one row.
ONE_EACH = {
    (step.id, step.scope(), type(step.partitioning())): example
    for example, step in zip(EXAMPLES, map(parse_step, EXAMPLES), strict=True)
}
TOWNS = pd.DataFrame({"city": ["Oslo", "Oslo", "Lima", "Kyiv"], "land": ["NO", "N", "PE", "UA"]})
CARRY = {"step": "impute", "columns": ["size", "city"], "method": "carry_forward"}
TOTALS = [{"summary": s, "column": "size"} for s in ("mean", "median", "first", "list", "mode")]


@pytest.fixture
def batch(tmp_path):
    """Write the files, and run a recipe or a list of steps on them in small parts."""

    def batch(recipe, *texts, part_bytes=700, encoding="utf-8", **options):
        paths = [tmp_path / f"in{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode(encoding))
        recipe = {"steps": recipe} if isinstance(recipe, list) else recipe
        options = {"exact": True, "part_bytes": part_bytes} | options
        return run_batch(recipe, paths, tmp_path / "out", **options)

    return batch


def verified(folder, source="in0.csv"):
    return verify(folder / source, folder / "out" / "ledgers", folder / "out" / "data")


def assert_verified(*arguments):
    assert (result := verified(*arguments)), result.message


def applied(project, steps):
    for step in steps:
        project.apply(step)
    return project


@pytest.mark.parametrize("example", ONE_EACH.values(), ids=lambda example: example["step"])
def test_every_step_gives_the_same_in_parts_or_is_refused_by_name(example, batch, tmp_path):
    text, project = CONTRACT, applied(Project(SOURCE), [example])
    learned = json.dumps(project.steps[0].learned)
    is_whole = example["step"] in NEED_THE_WHOLE or example.get("method") == "interpolate"
    is_whole |= example["step"] == "add_lags" and "by" not in example
    if is_whole or example.get("match") == "similar" or "only_for_rows" in learned:
        with pytest.raises(WorkbenchError, match=f"Step 1, {example['step']} "):
            batch(project.recipe(), text)
        assert not (tmp_path / "out").exists()
    else:
        batch(project.recipe(), text, part_bytes=110)
        assert_verified(tmp_path)
        assert_same(tmp_path / "out", project, tmp_path)


@pytest.mark.parametrize(
    "steps",
    [
        CLEANING,
        [
            {"step": "delete_columns", "columns": ["id"]},
            {"step": "remove_duplicates", "keep": "last"},
        ],
        [CARRY | {"longest_gap": 1, "flag": True}],
        [CARRY | {"order_by": "seen", "longest_gap": 2}],
        [CARRY | {"columns": ["size"], "by": "city", "order_by": "seen"}],
        [{"step": "sort_rows", "by": [{"column": "size", "order": "descending"}, "seen"]}],
        [{"step": "join", "table": TOWNS, "on": "city", "keep": "both"}, CARRY],
        [{"step": "aggregate", "by": ["seen", "size"], "summaries": TOTALS}],
        [{"step": "aggregate", "by": "seen", "period": "month", "summaries": TOTALS}],
        [{"step": "aggregate", "summaries": TOTALS}],
        [{"step": "filter_rows", "action": "keep", "where": "id > 50"}, *CLEANING],
        [{"step": "filter_rows", "action": "keep", "where": "id < 0"}, *CLEANING[:3], CLEANING[4]],
    ],
)
def test_rows_that_must_meet_do(steps, batch, open_text, tmp_path):
    project = applied(open_text(text := orders(100)), steps)
    result = batch(project.recipe(), text)
    assert_verified(tmp_path)
    assert_same(tmp_path / "out", project, tmp_path)
    assert list(map(str, result.steps)) == list(map(str, project.steps))


def test_later_files_are_one_table_and_get_no_hand_edits(batch, open_text, tmp_path):
    edit = {"step": "edit_cell", "row": 2, "column": "city", "after": "Turin"}
    earlier = applied(open_text(orders(40)), [edit, *CLEANING])
    order = sorted(set(earlier.to_pandas().city.dropna()))
    earlier.apply({"step": "encode", "columns": ["city"], "method": "ordinal", "order": order})
    recipe = earlier.recipe()
    first, second = orders(60, seed=1), orders(70, seed=2).replace("Lima", "Kyiv")
    project = open_text(first + second.split("\n", 1)[1])
    notes = project.replay(recipe)
    result = batch(recipe, first, second.replace("city", "City"))
    assert_same(tmp_path / "out", project, tmp_path)
    assert result.notes == notes
    assert "Skipped step 1" in notes[0]
    assert "Kyiv" in notes[-1]
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "61 to 130" in report
    assert result.outputs[-1].sha256 in report


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Stock list\r\n\r\n" + orders(90).replace("\n", "\r\n"), "utf-8-sig"),
        ("a;b\n" + "1;x\n\n" * 300 + "2;Besançon à été\n" * 9, "cp1252"),
        ("".join(f"{n},,{n * (n > 150) or ''},7\n" for n in range(200)), "utf-8"),
        ("a,b\n" + "x,5'10\"\n" * 200 + "y,1,surplus\n" + '"z\nz",2\n' * 200, "utf-8"),
        ("a\tb\n" + "x\t1\n" * 400, "utf-16"),
        ("a,b\n", "utf-8"),
    ],
    ids=["title", "late accents", "no header", "odd quotes", "utf-16", "no rows"],
)
def test_a_file_in_pieces_reads_as_it_does_whole(text, encoding, batch, open_text, tmp_path):
    batch([], text, encoding=encoding)
    assert_verified(tmp_path)
    expected = open_text(text, encoding=encoding).export(tmp_path / "whole.csv", exact=True)
    assert joined_parts(tmp_path / "out") == expected.path.read_bytes()


def test_no_part_guesses_a_day_order_by_itself(batch, tmp_path):
    text = "id,day\n" + "1,04/07/2031\n" * 100 + "2,19/07/2031\n" * 20
    batch([{"step": "standardise_dates", "columns": ["day"]}], text)
    assert joined_parts(tmp_path / "out").count(b"2031-07-04") == 100


def test_parts_with_other_currencies_are_not_merged(batch, tmp_path):
    texts = "n,b\n1,x\n2,x\n$3,x\n", "n,b\n1,x\n2,x\n€3,x\n"
    batch([{"step": "standardise_numbers", "columns": ["n"]}], *texts)
    assert joined_parts(tmp_path / "out").decode().endswith("€3,x\n")


def test_parquet_parts_share_their_types(tmp_path):
    frame = pd.DataFrame({"n": range(300), "zip": "12345", "price": ["1"] * 299 + ["2.5 "]})
    frame["note"] = ["5 "] * 299 + ["five"]
    frame.to_parquet(tmp_path / "in.parquet", row_group_size=170)
    project = applied(
        workbench.open(tmp_path / "in.parquet"),
        [{"step": "trim", "columns": ["price", "note"]}, {"step": "delete_rows", "rows": [200]}],
    )
    run_batch(project.recipe(), [tmp_path / "in.parquet"], tmp_path / "out", part_bytes=2_000)
    parts = sorted((tmp_path / "out" / "data").iterdir())
    assert len(parts) > 2
    assert len({pq.read_schema(part) for part in parts}) == 1
    expected = pq.read_table(project.export(tmp_path / "expected.parquet").path)
    assert pq.read_table(tmp_path / "out" / "data").equals(expected)
    assert_verified(tmp_path, "in.parquet")


@pytest.mark.parametrize("to", ["csv", "parquet"])
def test_verify_follows_the_reading_options_and_misses_no_part(to, batch, tmp_path):
    batch(CLEANING[:3], orders(100).replace("id,", "x,\nid,"), reading={"header_row": 2}, to=to)
    assert_verified(tmp_path)
    assert ledger_in(tmp_path / "out").after.iloc[0] == '{"header_row": 2}'
    max((tmp_path / "out" / "data").iterdir()).unlink()
    assert "source and ledger give" in verified(tmp_path).message
    assert not verified(tmp_path)


def test_formulas_are_guarded_and_the_ledger_says_so(batch, tmp_path):
    result = batch([], "a,b\n1,=1+1\n", exact=False)
    assert joined_parts(tmp_path / "out") == b"a,b\n1,'=1+1\n"
    assert "apostrophe" in result.notes[0]
    assert_verified(tmp_path)
    assert ledger_in(tmp_path / "out").row.tolist() == [1]


@pytest.mark.parametrize(
    ("steps", "texts", "cause"),
    [
        (CLEANING[3:], ["size,city\n1,a\n"], "Step 1, scale .* has learned nothing"),
        (CLEANING[:1], ["city,b\nx,1\n", "town,b\nx,1\n"], "in1.csv: .*“city”"),
        ([], ["day,b\n19/07/2031,1\n", "day,b\n07/19/2031,1\n"], "month first in in1.csv"),
        ([], ["a,b\n1,2\n", ""], "in1.csv: it is empty"),
    ],
)
def test_a_batch_that_fails_says_why_and_leaves_nothing(steps, texts, cause, batch, tmp_path):
    with pytest.raises(WorkbenchError, match=cause):
        batch(steps, *texts)
    assert not (tmp_path / "out").exists()


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes(b"id,city\n1, Rome\n")
    Recipe.parse({"steps": CLEANING[:1]}).write(tmp_path / "recipe.json")

    def run(line):
        result = CliRunner().invoke(app, ["batch", "recipe.json", *line.split()])
        return result.exit_code, result.output

    status, said = run("a.csv -o out")
    assert (status, joined_parts(tmp_path / "out")) == (0, b"id,city\n1,Rome\n")
    assert "Writing" in said
    assert "1 cell changed" in said
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == [
        "data",
        "ledgers",
        "report.html",
    ]
    for line, cause in (("a.csv -o out", "already"), ("a.csv a.csv -o b", "twice")):
        status, said = run(line)
        assert (status, cause in said) == (2, True)
    monkeypatch.setitem(sys.modules, "dask", None)
    assert "dask[distributed]" in run("a.csv -o other")[1]


def test_a_recipe_made_on_a_stack_gives_its_column_of_files_and_its_summaries(batch, tmp_path):
    texts, paths = [orders(40), orders(30, 1)], [tmp_path / "in0.csv", tmp_path / "in1.csv"]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    project = Project.open(paths)
    project.apply({"step": "compute_column", "formula": "upper(file)", "name": "month"})
    project.add_summary({"step": "aggregate", "by": "file", "summaries": TOTALS[:2]}, "Sizes")
    project.add_summary({"step": "aggregate", "by": "id", "summaries": TOTALS[:1]}, "By id")
    batch(project.recipe(), *texts)
    assert_same(tmp_path / "out", project, tmp_path)
    made = sorted((tmp_path / "out" / "summaries").iterdir())
    expected = sorted(project.export_all(tmp_path / "all.csv", []).summaries.values())
    assert [path.read_text("utf-8") for path in made] == [
        path.read_text("utf-8") for path in expected
    ]
