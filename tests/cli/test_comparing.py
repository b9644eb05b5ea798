import json
import sys
import zlib
from pathlib import Path

import pandas as pd
import pytest

import workbench
from tests.invented import expenses
from workbench.__main__ import main

GATE = "--only drift --fail-on likely"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    expenses(3, 150).to_csv("march.csv", index=False)
    (april := expenses(4, 150)).to_csv("april.csv", index=False)
    april.assign(amount=april.amount * 100).drop(columns="km").to_csv("cents.csv", index=False)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["workbench", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("earlier", ["march.csv", "march.json", "march.wbp", "recipe.json"])
def test_check_finds_drift_from_a_table_a_project_or_a_recipe(run, earlier):
    march = workbench.open("march.csv")
    march.export("march.json")
    march.apply({"step": "scale", "columns": ["amount"]})
    march.save("march.wbp")
    march.save_recipe("recipe.json")
    status, output = run(f"check april.csv --like {earlier} {GATE} --json")
    assert (status, json.loads(output)["findings"]) == (0, [])
    status, output = run(f"check cents.csv --like {earlier} {GATE} --json")
    result = json.loads(output)
    assert (status, result["passed"]) == (1, False)
    assert [(f["kind"], f["confidence"], f["columns"], f["count"]) for f in result["findings"]] == [
        ("drift", "sure", ["km"], 1),
        ("drift", "likely", ["amount"], 1),
    ]


def test_clean_writes_nothing_when_the_gate_fails(run):
    run("clean march.csv -o out.csv --save-recipe r.json")
    before = Path("out.csv").read_text("utf-8")
    status, output = run(f"clean cents.csv -o out.csv --recipe r.json --report r.html {GATE}")
    assert (status, Path("out.csv").read_text("utf-8"), Path("r.html").exists()) == (
        1,
        before,
        False,
    )
    assert "Nothing was written" in output
    assert run(f"clean april.csv -o out.csv --recipe r.json {GATE}")[0] == 0
    status, output = run("clean cents.csv -o out.csv --recipe r.json --report r.html")
    assert status == 0
    assert "Drift in amount (likely)" in output
    assert "Drift" in Path("r.html").read_text("utf-8")


def test_a_column_that_is_mapped_is_compared_under_its_new_name(run):
    run("clean march.csv -o out.csv --save-recipe r.json")
    expenses(4, 150).rename(columns={"km": "distance"}).to_csv("new.csv", index=False)
    assert run(f"clean new.csv -o out.csv --recipe r.json {GATE}")[0] == 1
    assert run(f"clean new.csv -o out.csv --recipe r.json --column km=distance {GATE}")[0] == 0


def test_the_gate_of_clean_judges_what_its_fixes_leave(run):
    Path("t.csv").write_text("id,city\n1, Rome\n2,Rome\n3,Oslo\n")
    assert run("clean t.csv -o out.csv --fail-on sure")[0] == 1
    assert run("clean t.csv -o out.csv --fail-on sure --accept sure")[0] == 0


def test_a_recipe_without_a_profile_still_knows_columns_and_types(run):
    recipe = workbench.open("march.csv").recipe().to_json()
    del recipe["profile"]
    Path("old.json").write_text(json.dumps(recipe))
    assert run(f"check april.csv --like old.json {GATE}")[0] == 0
    expenses(4, 150).assign(km="far").to_csv("words.csv", index=False)
    status, output = run(f"check words.csv --like old.json {GATE}")
    assert status == 1
    assert "only columns and types were compared" in output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check april.csv --like bare.json", "says nothing of the table"),
        ("check april.csv --like damaged.json", "not a valid recipe"),
        ("check april.csv --like march.csv --findings march.csv", "named twice"),
        ("clean april.csv --like march.csv -o march.csv", "named twice"),
        ("check april.csv --only drfit", "no kind of problem"),
        ("diff march.csv cents.csv --key km", "not a column of both"),
        ("diff march.csv april.csv --changes april.csv", "named twice"),
    ],
)
def test_bad_input_is_named(run, line, cause):
    Path("bare.json").write_text('{"format": 1, "steps": []}')
    profile = {"rows": 3, "columns": {"a": {"categories": {"checksums": "1 2", "counts": "3"}}}}
    Path("damaged.json").write_text(json.dumps({"format": 1, "steps": [], "profile": profile}))
    status, output = run(line)
    assert status == 2
    assert cause in output


def test_a_recipes_profile_tells_nothing_of_private_columns_or_rare_values():
    frame = expenses(3, 150).assign(doctor=["Ann Lee", "Raj Patel", "Eva Holm"] * 50)
    frame.loc[0, ["team", "amount"]] = "Espionage", 987_654.0
    project = workbench.open(frame)
    project.apply({"step": "delete_columns", "columns": ["km"]})
    project.apply({"step": "pseudonymise", "columns": ["batch"]})
    profile = project.recipe().to_json()["profile"]
    told = {name for name, c in profile["columns"].items() if {"categories", "numbers"} & set(c)}
    assert told == {"voucher", "period", "team", "amount", "currency"}
    assert set(profile["columns"]["amount"]["numbers"]["by_group"]) == {"team"}
    text = json.dumps(profile)
    assert str(zlib.crc32(b"legal")) in text
    for secret in ("Legal", "Espionage", "987654", str(zlib.crc32(b"espionage"))):
        assert secret not in text


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ([{"step": "delete_rows", "rows": [1, 12, 23, 34, 45]}], {"team", "pay"}),
        ([{"step": "delete_rows", "rows": [1, 2, 3, 4, 5, 6]}], set()),
        (
            [{"step": "set_values", "column": "team", "value": "B", "rows": [1, 2, 3, 4, 5, 6]}],
            {"pay"},
        ),
        (
            [
                {"step": "compute_column", "name": "high", "formula": "pay > 900"},
                {"step": "delete_columns", "columns": "pay"},
            ],
            {"team"},
        ),
    ],
)
def test_a_recipes_profile_has_no_figure_of_deleted_cells_alone(steps, told):
    rows = [("Board", 777_777)] * 6 + [("AB"[n % 2], 500 + 13 * n) for n in range(54)]
    project = workbench.open(pd.DataFrame(rows, columns=["team", "pay"]))
    for step in steps:
        project.apply(step)
    columns = project.recipe().to_json()["profile"]["columns"]
    assert {name for name, c in columns.items() if {"categories", "numbers"} & set(c)} == told


def test_drift_does_not_quote_a_masked_column():
    project = workbench.open(expenses(4, 150).replace("Legal", "Sales"))
    assert "Legal" in project.drift(expenses(3, 150))[0].reason
    project.apply({"step": "pseudonymise", "columns": ["team"]})
    (finding,) = project.drift(expenses(3, 150))
    assert "Legal" not in finding.reason


def test_diff_counts_lists_and_fails_if_the_tables_differ(run):
    changed = pd.read_csv("march.csv").drop(index=[3, 4])
    changed.loc[9, "team"] = "Law"
    pd.concat([changed, expenses(4, 1)]).iloc[::-1].to_csv("later.csv", index=False)
    status, output = run("diff march.csv later.csv --json --changes changes.csv")
    wanted = {"key": ["claim"], "rows_added": 1, "rows_removed": 2, "cells_changed": 1}
    assert status == 1
    assert json.loads(output).items() >= wanted.items()
    assert pd.read_csv("changes.csv").key.tolist() == ["C-30003", "C-30004", "C-40000", "C-30009"]
    assert "Law" in run("diff march.csv later.csv --key claim --key voucher")[1]


def test_another_format_is_no_difference_unless_exact(run):
    pd.read_csv("march.csv").to_csv("padded.csv", index=False, float_format="%.3f")
    status, output = run("diff march.csv padded.csv")
    assert status == 0
    assert "300 cells say the same in another way" in output
    assert json.loads(run("diff march.csv padded.csv --exact --json")[1])["cells_changed"] == 300


def test_drafted_rules_pass_a_sound_month_and_catch_a_spoilt_one(run):
    assert run("rules march.csv -o rules.json")[0] == 0
    gate = "--rules rules.json --only range --only format --only duplicate --fail-on sure"
    assert run(f"check april.csv {gate}")[0] == 0
    expenses(4, 150).assign(km=lambda f: f.km * 1000).to_csv("metres.csv", index=False)
    assert run(f"check metres.csv {gate}")[0] == 1


def test_a_file_is_compared_with_a_table_of_a_database(run):
    run("clean march.csv -o march.sqlite")
    assert run("diff march.csv march.sqlite --table data")[0] == 0
    gate = "--table data --only drift --fail-on likely"
    assert run(f"check march.sqlite --like march.csv {gate}")[0] == 0
    assert run(f"check cents.csv --like march.sqlite {gate}")[0] == 1
