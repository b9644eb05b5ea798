import numpy as np
import pytest

import workbench
from tests.support import cells, project_of
from workbench.cleaning.lessons.findings import CHECK, lessons_from
from workbench.engine.hand_edit import HandEdit
from workbench.engine.verdicts import Judged
from workbench.history.hand_edits import hand_edits

ROWS = range(48)
NAMES = ["Neil", "Hara", "Brien", "Dowd", "Shea", "Toole", "Leary"]
TOWNS = {"Leeds": "North", "Bath": "West", "Dover": "South", "Ely": "East", "York": "North"}


def name(n):
    return NAMES[n % 7]


def town(n):
    return list(TOWNS)[n % 5]


# Each gives a row's wrong text and its right text. Every fourth row is wrong.
FAULTS = {
    "prefix": lambda n: (f"ID-{n * 37 + 5}", f"{n * 37 + 5}"),
    "missing prefix": lambda n: (f"{n * 37 + 5}", f"SKU-{n * 37 + 5}"),
    "doubled quote": lambda n: (f"O''{name(n)}", f"O'{name(n)}"),
    "day first": lambda n: (
        f"{n % 15 + 13}/{n % 11 + 1}/2030",
        f"{n % 11 + 1}/{n % 28 + 1 if n % 4 else n % 15 + 13}/2030",
    ),
    "surname": lambda n: (f"{name(n)}, {name(n + 3)}", f"{name(n + 3)} {name(n)}"),
    "abbreviation": lambda n: (f"{n} Stone St", f"{n} Stone Street"),
    "cents": lambda n: (f"{(n + 20) * 100}", f"{n + 20}"),
    "emptied": lambda n: ("ask later", name(n) if n % 4 else ""),
    "looked up": lambda n: ("", TOWNS[town(n)]),
}


def edit(project, row, after, column="text"):
    project.apply({"step": "edit_cell", "row": row, "column": column, "after": after})


def taught(fault, edits=3):
    pairs = list(map(FAULTS.get(fault, fault), ROWS))
    text = [pair[n % 4 > 0] for n, pair in enumerate(pairs)]
    project = project_of(town=map(town, ROWS), text=text, size=(n * n for n in ROWS))
    for n in ROWS[: 4 * edits : 4]:
        edit(project, n + 1, pairs[n][1])
    return project, [right for _, right in pairs]


def edits_of(project):
    return hand_edits(project.history, project.history.current.entries, project.table)


def lessons(project):
    return lessons_from(edits_of(project), project.table, Judged(project.verdicts, project.table))


def accept(project, lesson):
    project.commit(project.checker.preview_fix(lesson))


@pytest.mark.parametrize("fault", FAULTS)
def test_three_edits_teach_the_rest(fault):
    project, right = taught(fault)
    (lesson,) = lessons(project)
    assert (lesson.count, lesson.confidence, lesson.restates) == (9, "likely", False)
    assert lesson.flagged[0].suggestion_texts().to_pylist() == right[12::4]
    accept(project, lesson)
    assert cells(project, "text") == right
    assert not lessons(project)


def test_the_probability_grows_with_the_edits():
    assert not lessons(taught("prefix", 1)[0])
    two, three, six = (lessons(taught("prefix", n)[0])[0].probability for n in (2, 3, 6))
    assert 0.5 < two < 0.9 < three < six < 1


def test_a_lesson_is_listed_undone_reopened_and_replayed(tmp_path):
    lines = [f"{n};{FAULTS['surname'](n)[n % 4 > 0]}" for n in ROWS]
    (tmp_path / "a.csv").write_text("\n".join(["size;text", *lines]))
    project = workbench.open(tmp_path / "a.csv")
    for n in (0, 4, 8):
        edit(project, n + 1, FAULTS["surname"](n)[1])
    listed = project.findings().query("reason.str.startswith('You changed 3 cells like this')")
    assert listed.row.tolist() == list(range(13, 48, 4))
    assert set(listed.fix) == {"replaces"}
    project.undo()
    assert lessons(project)[0].count == 10
    project.redo()
    project.save(tmp_path / "a.wbp")
    project.detach()

    reopened = workbench.open(tmp_path / "a.wbp")
    assert reopened.accept([finding for finding in reopened.check() if finding.check == CHECK])
    other = project_of(size="1|2", text="Day, Al|Li")
    other.replay(reopened.recipe())
    assert cells(other, "text") == ["Al Day", "Li"]


def test_a_swap_is_not_made_twice():
    project = project_of(text=[f"{n + 10}x{n + 50}" for n in ROWS])
    for n in range(3):
        edit(project, n + 1, f"{n + 50}x{n + 10}")
    (lesson,) = lessons(project)
    assert lesson.confidence == "possible"
    accept(project, lesson)
    assert cells(project, "text") == [f"{n + 50}x{n + 10}" for n in ROWS]
    assert not lessons(project)


def test_another_column_can_say_which_cells():
    project = project_of(town=map(town, ROWS), text=[f"{n + 10}x{n + 50}" for n in ROWS])
    for n in (0, 5, 10):
        edit(project, n + 1, f"{n + 50}x{n + 10}")
    assert lessons(project)[0].flagged[0].rows.tolist() == list(range(16, 48, 5))


def test_cells_that_were_passed_over_or_called_genuine_count_against_it():
    project, _ = taught("cents", 4)
    before = lessons(project)[0].probability
    edit(project, 17, "0", "size")
    (lesson,) = lessons(project)
    assert lesson.probability < before
    project.judge(lesson, rows=[21, 25])
    (doubted,) = lessons(project)
    assert doubted.probability < lesson.probability
    accept(project, doubted)
    assert cells(project, "text")[20:29:4] == ["4000", "4400", "48"]


@pytest.mark.parametrize(
    "fault",
    [
        lambda n: (str(n * 7 % 31), str(n * 11 % 29 + 40 * (n % 4 == 0))),
        lambda n: (name(n), name(n * 3 + 1)),
        lambda n: ("yes", "yes" if n % 2 else "no"),
        lambda n: (str(n + 1), str(n)),
    ],
)
def test_corrections_of_single_facts_teach_nothing_likely(fault):
    assert all(lesson.confidence == "possible" for lesson in lessons(taught(fault, 5)[0]))


def test_what_a_check_already_suggests_is_not_said_again():
    project, _ = taught(lambda n: (f" {name(n)}", name(n)))
    assert lessons(project)
    assert CHECK not in {finding.check for finding in project.check()}


def test_edits_are_read_through_renames_and_lapse_with_their_text():
    project = project_of(text="a|b|c|d")
    column = project.table["text"].id
    for row, after in [(1, "x"), (1, "y"), (2, "z"), (3, "w"), (3, "c")]:
        edit(project, row, after)
    assert edits_of(project) == [HandEdit(column, 1, "a", "y"), HandEdit(column, 2, "b", "z")]
    project.apply({"step": "rename_column", "column": "text", "name": "word"})
    project.apply({"step": "replace_values", "columns": ["word"], "mapping": {"z": "q"}})
    assert edits_of(project) == [HandEdit(column, 1, "a", "y", is_overtaken=True)]


def test_values_are_set_by_another_column():
    project = project_of(town="Ely|Ely|Bath|", text="|West||")
    step = {"step": "look_up_values", "column": "text", "by": "town", "mapping": {"Ely": "East"}}
    assert cells(project.preview(step).table, "text") == ["East", "East", "", ""]
    assert cells(project.preview(step | {"only_gaps": True}).table, "text") == [
        "East",
        "West",
        "",
        "",
    ]
    assert cells(project.preview(step | {"rows": [2, 3]}).table, "text") == ["", "East", "", ""]


def test_edits_that_each_fit_a_simpler_formula_are_joined_under_one():
    before = ["3/1/09", "7/1/05", "5/1/14", "1/1/08", "9/1/12", "1/1/13", "1/1/11", "4/2/07"]
    project = project_of(text=before)
    for row, after in enumerate(
        ["1/9/3", "1/5/7", "1/14/5", "1/8/1", "1/12/9", "1/13/1", "1/11/1"], 1
    ):
        edit(project, row, after)
    (lesson,) = lessons(project)
    assert lesson.reason.startswith("You changed 7 cells")
    assert lesson.flagged[0].suggestion_texts().to_pylist() == ["2/7/4"]


def test_values_that_repeat_an_earlier_row_of_their_year_are_found_without_a_fix():
    right = [f"{NAMES[n // 6 % 7]} {list(TOWNS)[n // 6 % 5]}" for n in range(180)]
    wrong = np.random.default_rng(0).permutation(np.arange(6, 180))[:40].tolist()
    text = [right[0] if n in wrong else each for n, each in enumerate(right)]
    project = project_of(text=text, year=(2030 + n % 6 for n in range(180)))
    for n in wrong[:7]:
        edit(project, n + 1, right[n])
    (lesson,) = (f for f in project.check() if f.check == CHECK and f.confidence == "likely")
    assert "repeated an earlier row with the same year" in lesson.reason
    assert (lesson.flagged[0].rows - 1).tolist() == sorted(wrong[7:])
    assert not lesson.fix


def test_giving_some_of_a_category_their_own_names_does_not_make_its_repeats_wrong():
    project = project_of(text=["Other", "Sales", "Stores"] * 16)
    for n, own in enumerate(NAMES, start=1):
        edit(project, 3 * n + 1, own)
    assert not [finding for finding in project.check() if finding.check == CHECK]


def test_a_cell_marked_as_genuine_is_not_asked_about_again_by_a_lesson():
    project = project_of(text=["Birmingham", "Manchester"] * 200 + ["Birminhgam"] * 7)
    for row in (401, 402, 403):
        edit(project, row, "Birmingham")
    (finding,) = (each for each in project.check() if each.kind in ("spelling", "format"))
    project.judge(finding, [404])
    assert set(project.findings().row.dropna()) & set(range(401, 408)) == {405, 406, 407}
