import zipfile

import pyarrow as pa
import pytest

import workbench
from tests.report.reading import report_of
from tests.support import contents
from workbench.history.mentions import ValueIndex
from workbench.project.companions import COMPANIONS

STAFF = """\
who,salary,city,email,bonus
 Zelda Quixote,73519,Rome,zq@example.org,10
Zelda Quixote,73519, Rome,zq@example.org,
Yorick Vandal,68277,Oslo,yv@example.org,30
Yorik Vandal,,Oslo,yv@example.org,40
Xenia Wobble ,91843,Xenia Wobble,xw@example.org,50
Walter Umlaut,55621,Lyon,wu@example.org,60
Vera Tickle,81937,Lyon,vt@example.org,70
"""
HIDDEN = [
    "zelda",
    "quixote",
    "yorick",
    "yorik",
    "vandal",
    "xenia",
    "wobble",
    "walter",
    "umlaut",
    "tickle",
    "example.org",
]
HIDDEN += ["73519", "68277", "91843", "55621", "81937", "55,621", "vera ", "73,519", "91,843"]


@pytest.fixture
def staff(open_text):
    """The hidden values get into every kind of record that a history has."""
    project = open_text(STAFF)
    names = ["Zelda Quixote", "Vera Tickle"]
    project.add_rule({"rule": "allowed", "column": "who", "values": names})
    spaces = next(f for f in project.check() if f.title == "Stray spaces")
    project.judge(spaces, rows=[5], note="Xenia writes it so")
    for step, reason in [
        ({"step": "trim", "columns": ["who", "city"]}, "Like “Zelda Quixote”"),
        ({"step": "replace_values", "columns": "who", "mapping": {"Yorik Vandal": "Y"}}, ""),
        ({"step": "edit_cell", "row": 5, "column": "city", "after": "Bern"}, "Was XENIA WOBBLE"),
        ({"step": "impute", "columns": ["salary"], "method": "mode"}, ""),
        ({"step": "impute", "columns": ["bonus"], "method": "mean", "by": "who"}, ""),
        ({"step": "delete_rows", "rows": [6]}, "Walter Umlaut has left"),
        ({"step": "rename_column", "column": "who", "name": "name"}, ""),
        ({"step": "delete_columns", "columns": ["email"]}, ""),
        ({"step": "pseudonymise", "columns": ["name"]}, ""),
        ({"step": "perturb_numbers", "columns": ["salary"]}, ""),
        ({"step": "recase", "columns": ["city"], "case": "upper"}, "Asked for by Vera"),
    ]:
        project.apply(step, reason)
    project.describe_source("From the one who earns 55,621")
    return project


def text_of(path):
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8").lower()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode().lower()


def test_no_hidden_value_is_in_any_file_but_those_that_undo_the_step(staff, tmp_path):
    exported = staff.export_all(tmp_path / "out.csv", set(COMPANIONS) - {"pdf"})
    for name, path in exported.companions.items():
        shown = [value for value in HIDDEN if value in text_of(path)]
        assert bool(shown) == COMPANIONS[name].holds_source, (name, shown)
    assert "values that you hid can be read in" in exported.notes[0]
    assert "leaves out 1 step, 1 rule and 1 verdict" in exported.notes[2]
    assert len(set(exported.notes)) == len(exported.notes)
    assert "leaves out 1 step" in text_of(exported.companions["recipe"])


def test_what_is_not_hidden_is_still_told(staff, tmp_path):
    text = report_of(staff, tmp_path)
    for fact in ("Replace values: who", "city | Oslo | → | OSLO", "Trimmed spaces in who and city"):
        assert fact in text


def test_the_ledger_is_left_out_unless_asked_for(staff, tmp_path):
    assert list(staff.export_all(tmp_path / "out.csv").companions) == ["report"]


def test_a_recipe_without_literal_values_still_gives_the_same_table(open_text, tmp_path):
    project = open_text(STAFF)
    project.apply({"step": "impute", "columns": ["salary"], "method": "median"})
    project.apply({"step": "perturb_numbers", "columns": ["salary"]})
    project.save_recipe(tmp_path / "recipe.json")
    assert "73519" not in text_of(tmp_path / "recipe.json")
    again = workbench.open(project.source.path)
    again.replay(tmp_path / "recipe.json")
    assert contents(again.table) == contents(project.table)


def test_the_column_that_a_hidden_one_was_made_from_is_private_too(open_text, tmp_path):
    project = open_text(STAFF)
    project.apply({"step": "edit_cell", "row": 1, "column": "who", "after": "Zelda Q."})
    project.apply({"step": "compute_column", "name": "shout", "formula": "upper(who)"})
    project.apply({"step": "delete_columns", "columns": ["who"]})
    project.apply({"step": "pseudonymise", "columns": ["shout"]})
    project.save_recipe(tmp_path / "recipe.json")
    assert "Zelda" not in report_of(project, tmp_path) + (tmp_path / "recipe.json").read_text(
        "utf-8"
    )


def test_a_report_can_show_no_cell_at_all(staff, tmp_path):
    for _ in range(4):
        staff.undo()
    assert "Zelda" in report_of(staff, tmp_path)
    exported = staff.export_all(tmp_path / "out.csv", ["report", "prov"], values=False)
    for path in exported.companions.values():
        text = text_of(path)
        assert [v for v in [*HIDDEN, "oslo", "bern", "lyon"] if v in text] == []
        assert "fill gaps" in text or "filled the gaps" in text


@pytest.mark.parametrize(
    ("sentence", "evidence", "found"),
    [
        ("like “ÅSA  O'NEILL”", "strong", True),
        ("ask Åsa", "fair", True),
        ("ask Åsa", "strong", False),
        ("it says “Müller-Lüdenscheidt von und zu Hohenzollern and…”", "strong", True),
        ("earns 73,519", "fair", True),
        ("42 rows", "fair", False),
        ("age == 42", "any", True),
        ("age == 421", "any", False),
    ],
)
def test_a_value_is_recognised_however_it_is_written(sentence, evidence, found):
    long = "Müller-Lüdenscheidt von und zu Hohenzollern and all the heirs"
    known = ValueIndex([pa.array(["Åsa O’Neill", long, "73519", "42"])])
    assert known.mentioned([sentence, ""], evidence).tolist() == [found, False]
    assert not ValueIndex([]).mentioned([sentence], evidence).any()


def test_a_second_table_does_not_carry_hidden_values_into_the_recipe(open_text, tmp_path):
    (tmp_path / "more.csv").write_text("name,age\nCarmen Whitlock,51\n")
    project = open_text("name,age\nAmara Okafor,36\nBruno Varga,47\n")
    project.apply({"step": "append", "table": tmp_path / "more.csv"})
    project.apply({"step": "pseudonymise", "columns": ["name"]})
    assert [item.step.id for item in project.recipe().steps] == ["pseudonymise"]
    assert len(project.read_again(project.source.asked).table) == 3
