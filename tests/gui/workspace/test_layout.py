"""The window and its dialogs fit a small screen, and the grid gets the room that is free."""

import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest

from workbench.gui.shell.window import MainWindow

SMALL = QSize(960, 510)
VISITS = "visit,town,age\n" + "".join(
    f"{n},{' Rome' if n == 18 else '' if n == 5 else 'Rome'},{30 + n % 17}\n" for n in range(1, 61)
)


@pytest.fixture
def visits(user_with):
    return user_with(VISITS)


def resize(user, size):
    user.window.resize(size)
    user.settle()
    assert user.window.size() == size


def test_a_new_window_fits_its_screen(qtbot):
    qtbot.addWidget(window := MainWindow())
    assert window.size().boundedTo(window.screen().availableSize()) == window.size()


def test_in_a_small_window_the_panels_share_a_side(visits):
    roomy_width = visits.grid.width()
    resize(visits, SMALL)
    problems, plots = visits.space.panels["Problems"], visits.space.tabs["right"]
    assert visits.grid.width() > 620
    assert (problems.isVisible(), plots.isVisible()) == (True, False)
    visits.menu("Clean", "Fill gaps…")
    assert visits.space.step.isAncestorOf(visits.window.focusWidget())
    assert not problems.isVisible()
    visits.press("Esc")
    assert problems.isVisible()
    resize(visits, QSize(1366, 768))
    assert (problems.isVisible(), plots.isVisible()) == (True, True)
    assert visits.grid.width() == roomy_width


def test_dialogs_fit_a_small_window(visits):
    def close_if_it_fits():
        assert visits.dialog.size().boundedTo(SMALL) == visits.dialog.size()
        visits.press("Esc")

    resize(visits, SMALL)
    for title in ("Merge spellings", "Review duplicates", "Add a rule", "Who can be singled out"):
        visits.menu("Clean", f"{title}…")
        close_if_it_fits()
    visits.click(visits.space.rows_bar.change)
    close_if_it_fits()
    visits.press("Ctrl+E")
    visits.click(visits.dialog.more)
    close_if_it_fits()


def test_the_inspector_grows_for_a_problem_without_hiding_its_cell(visits):
    grid = visits.grid
    visits.click_cell(2, "town")
    tall, viewport = grid.height(), grid.viewport()
    point = grid.visualRect(visits.index(18, "town")).center()
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=point)
    visits.settle()
    QTest.mouseMove(viewport, point + QPoint(1, 1))
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=point)
    assert grid.height() < tall
    assert point.y() > viewport.height()
    assert viewport.rect().contains(grid.visualRect(grid.currentIndex()))
    assert grid.selected_rows().tolist() == [18]


def test_a_gap_with_no_suggestion_is_not_set_over_another_rows_value(visits):
    evidence = visits.space.inspector.evidence
    visits.click_cell(5, "town")
    assert evidence.down == ["Row 5"]
    visits.click_cell(18, "town")
    assert (evidence.values[1][0].text, evidence.values[1][0].tint) == ("Rome", "good")


def test_a_panel_from_a_menu_takes_the_place_of_the_last(visits):
    visits.menu("Prepare", "Binning")
    visits.menu("Prepare", "Encoding")
    tabs = visits.space.tabs["right"]
    assert list(map(tabs.tabText, range(tabs.count()))) == ["Outliers", "Scaling", "Encoding"]


def test_of_a_long_text_the_part_that_changes_is_shown(user_with):
    title = "Distribution of diatoms in the estuaries of the{} northern coast"
    user = user_with("title\n" + f"{title.format('')}\nOther\n" * 9 + title.format(" ") + "\n")
    user.click_cell(19, "title")
    old, new = user.space.inspector.change.text().split(" → ")
    assert (old[:2], new[:2]) == ("“…", "“…")
    assert "the northern" in new
    assert "the northern" not in old
