"""Spelling clusters and duplicates, decided in their dialogs."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from tests.gui.reviewing import csv_of, faster_than_the_actions, in_hand, reasons

CITIES = ["Birmingham"] * 20 + ["Manchester"] * 20 + ["Birmingam"] * 2 + ["Birminhgam", "Manchestr"]


def cities(user_with):
    user = user_with(csv_of(n=range(len(CITIES)), city=CITIES))
    user.press("Ctrl+R")
    return user


def lines(tree):
    clusters = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [
        (item.text(0), int(item.text(1)))
        for top in clusters
        for item in (top, *map(top.child, range(top.childCount())))
    ]


def test_looser_and_stricter_matching_list_more_and_fewer(user_with):
    towns = ["Birmingham", "Manchester", "Liverpool", "Sheffield", "Nottingham", "Bristol"] * 12
    user = user_with(csv_of(n=range(76), city=[*towns, "Liverpol", "Manch", "Bristle", "Chester"]))
    user.menu("Clean", "Merge spellings…")
    listed = []
    for setting in ("Stricter", "Usual", "Looser"):
        user.choose(user.dialog.strictness, setting)
        listed.append({text for text, _ in lines(user.dialog.tree)} - set(towns))
    assert {"Liverpol"} <= listed[0] < listed[1] < listed[2]
    user.click(user.dialog.merge)
    assert user.column("city")[72::2] == ["Liverpool", "Bristle"]


def test_spellings_are_ticked_retargeted_and_told_apart(user_with):
    user = cities(user_with)
    user.press("C")
    dialog = user.dialog
    assert lines(dialog.tree) == [
        *(("Birmingham", 20), ("Birmingam", 2), ("Birminhgam", 1)),
        *(("Manchester", 20), ("Manchestr", 1)),
    ]
    user.press("E")
    user.type("Brum")
    user.press("Return")
    assert not user.document.snapshot.can_undo
    for key in ("Down", "Down", "Space", "Down", "G"):
        user.press(key)
    assert lines(dialog.tree) == [("Brum", 20), ("Birmingam", 2), ("Birminhgam", 1)]
    user.press("Return")
    assert user.column("city") == [
        *(["Brum"] * 20 + ["Manchester"] * 20),
        *("Brum", "Brum", "Birminhgam", "Manchestr"),
    ]
    user.click(dialog.undo)
    user.press("Esc")
    assert user.column("city") == CITIES
    assert (user.look(44, "city").mark, in_hand(user)[2]) == (0, "spelling")


def test_merging_spellings_spares_a_cell_judged_genuine(user_with):
    user = cities(user_with)
    user.press("G")
    user.press("C")
    user.click(user.dialog.merge)
    user.press("Esc")
    assert user.column("city")[-4:] == ["Birmingam", "Birmingham", "Birmingham", "Manchester"]


def test_the_items_of_lists_are_clustered(user_with):
    lists = ["penicillin; latex", "latex", "pollen; penicillin", "penicillin", "latex; pollen"] * 8
    tags = [*lists, "latex; penicilin", "Penicilin"]
    user = user_with(csv_of(n=range(len(tags)), allergies=tags))
    user.menu("Clean", "Merge spellings…")
    assert [count for _, count in lines(user.dialog.tree)] == [24, 2]
    user.click(user.dialog.merge)
    user.press("Esc")
    assert user.column("allergies")[-2:] == ["latex; penicillin", "penicillin"]
    assert user.document.project.steps[0].step.id == "rename_items"


def members():
    """Rows 31 to 34 repeat rows 1 to 4, in capitals."""
    records = [(f"M{n + 100}", f"ana {chr(97 + n % 26) * 3}", f"street {n}") for n in range(30)]
    records += [(key, name.upper(), street.upper()) for key, name, street in records[:4]]
    keys, names, streets = zip(*records, strict=True)
    return csv_of(member_id=keys, name=names, street=streets)


def test_duplicates_are_merged_by_field_kept_apart_or_merged_all_at_once(user_with):
    user = user_with(members())
    user.menu("Clean", "Review duplicates…")
    dialog, records = user.dialog, user.dialog.records
    assert records.across == ["Row 1 (stays)", "Row 31"]
    assert [bool(line[0].tint) for line in records.values] == [True, True, False]
    user.click(records.viewport(), records.visualRect(records.model().index(1, 1)).center())
    assert [line[0].text for line in dialog.comparison.result.values] == [
        "ana aaa",
        "STREET 0",
        "M100",
    ]
    user.type("Same person", dialog.note)
    records.setFocus()
    with faster_than_the_actions(user) as press:
        press("Return", "G")
    assert (user.column("name")[0], user.column("street")[0]) == ("ana aaa", "STREET 0")
    assert reasons(user)[0].endswith("Note: Same person")
    assert dialog.place.text() == "Group 1 of 2"
    user.choose(dialog.keep, "The last")
    user.click(dialog.merge_all)
    user.press("Esc")
    assert user.shown_rows == [1, 2, *range(5, 31), 32, 33, 34]
    assert not any(finding.kind == "duplicate" for finding in user.document.problems.findings)


def test_the_queue_stops_once_at_each_group_of_duplicates(user_with):
    user = user_with(members())
    user.click(user.space.panels["Problems"].kinds.tiles["duplicate"])
    assert user.space.inspector.evidence.down == ["Row 31", "Row 1"]
    with faster_than_the_actions(user) as press:
        press("A", "G", "N", "D")
    assert user.document.table.rows.ids[-3:].tolist() == [30, 32, 33]
    assert in_hand(user)[0] == 33


def test_a_row_is_left_out_of_a_large_group_whose_result_stays_in_view(user_with):
    name = "Young Men's Christian Association of Metropolitan Chicago at North Lawndale"
    keys = [f"M{n + 100}" for n in range(200)] + ["M100"] * 8
    user = user_with(csv_of(member_id=keys, name=[f"{name} {key}" for key in keys]))
    user.menu("Clean", "Review duplicates…")
    dialog, records, result = user.dialog, user.dialog.records, user.dialog.comparison.result
    assert records.horizontalScrollBar().maximum() > 0
    assert result.visibleRegion().boundingRect() == result.rect()
    assert result.rowHeight(1) == records.rowHeight(1) > 2 * records.rowHeight(0)
    for key in ("X", "X", "Right", "X"):
        user.press(key)
    assert records.across[:3] == ["Row 1 (stays)", "Row 201 (left out)", "Row 202"]
    user.press("Return")
    assert user.document.table.rows.ids.tolist() == list(range(1, 202))
    assert not any(finding.kind == "duplicate" for finding in user.document.problems.findings)
    user.click(dialog.undo)
    assert (len(records.across), list(user.document.project.verdicts)) == (9, [])
    user.press("Esc")


def test_the_columns_to_compare_are_chosen_from_the_dialog(user_with):
    names = [f"{a}{b}r{a.lower()}{b}n" for a in "BDGKMPST" for b in "aeiou"]
    user = user_with(csv_of(name=[*names, "Barban"], size=[n * 7 % 41 for n in range(41)]))
    user.menu("Clean", "Review duplicates…")
    dialog = user.dialog
    user.click(dialog.choose)
    rule = user.dialog
    weights = rule.form.editors["weights"].table
    for side in (0, 1):
        user.click(weights.viewport(), weights.visualRect(weights.model().index(0, side)).center())
    user.type("1", rule.form.editors["likeness"].line)
    weights.setFocus()
    user.press("F2")
    # The click comes while the cell is still being edited, and before the rows are counted.
    QTest.keyClicks(QApplication.focusWidget(), "3")
    user.click(rule.keep)
    assert [each.weights for each in user.document.project.rules] == [{"name": 3}]
    assert dialog.records.across == ["Row 1 (stays)", "Row 41"]
    user.click(dialog.undo)
    assert not user.document.project.rules
    user.press("Esc")


def test_the_dialog_says_when_similar_rows_were_not_looked_for(user_with):
    user = user_with(csv_of(a=[n % 3 for n in range(90)], b=[n % 5 for n in range(90)]))
    user.menu("Clean", "Review duplicates…")
    said = " ".join(label.text() for label in user.dialog.empty.findChildren(QLabel))
    assert "75 rows repeat an earlier one" in said
    assert "Similar rows were not looked for" in said


@pytest.mark.parametrize("closes_the_project", [False, True])
def test_a_closed_dialog_starts_no_more_work(user_with, closes_the_project):
    user = user_with(csv_of(id=["A1", "A2", "A1"], town=["Bern", "Oslo", "Bern"]))
    user.menu("Clean", "Review duplicates…")
    dialog = user.dialog
    user.window.close_project() if closes_the_project else dialog.reject()
    dialog.reload()
    assert not user.window.jobs.is_busy("deciding")
    user.settle()
