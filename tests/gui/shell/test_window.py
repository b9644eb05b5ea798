"""Opening, failing to open, themes, and the status bar."""

import threading
import time

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from tests.support import NO_SUCH_FILE
from workbench import progress
from workbench.cleaning.formats.standardise_text import Recase

PEOPLE = "name,age\nAda,36\nBo,\nCy,7\n"


def test_a_sample_opens_with_its_rules_and_closes_without_a_question(user):
    user.click(user.window.welcome.samples[0])
    assert len(user.document.table) == 1000
    assert any("Broken in" in item.detail for item in user.space.panels["Rules"].list.items)
    user.menu("File", "Close")
    assert user.window.welcome.isVisible()


def test_dropped_files_are_stacked_and_so_is_a_chosen_folder(user, tmp_path):
    (folder := tmp_path / "months").mkdir()
    for name in ("a.csv", "b.csv", "c.csv"):
        (folder / name).write_text("item,qty\nnut,1\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(folder / name) for name in ("c.csv", "a.csv")])
    for event in (QDragEnterEvent, QDropEvent):
        drag = (QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
        QApplication.sendEvent(user.window, event(*drag))
    user.settle()
    assert user.column("file") == ["a.csv", "c.csv"]
    assert user.document.beside(".csv") == tmp_path / "months.csv"
    user.menu("File", "Open a folder…")
    user.pick_file(folder)
    assert user.column("file") == ["a.csv", "b.csv", "c.csv"]


def test_a_dropped_file_opens_and_becomes_recent(user, tmp_path):
    (path := tmp_path / "people.csv").write_text(PEOPLE)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    for event in (QDragEnterEvent, QDropEvent):
        drag = (QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
        QApplication.sendEvent(user.window, event(*drag))
    user.settle()
    assert user.column("name") == ["Ada", "Bo", "Cy"]
    user.menu("File", "Close")
    tiles = user.window.welcome.findChildren(QPushButton)
    user.click(next(tile for tile in tiles if tile.accessibleName() == "people.csv"))
    assert user.column("age") == ["36", "", "7"]


def test_pasted_cells_open_as_a_table(user):
    QApplication.clipboard().setText("name\tcode\nZoë\t007\nÅsa\t012\n")
    user.click(user.window.welcome.paste)
    assert user.column("name") == ["Zoë", "Åsa"]
    assert user.column("code") == ["007", "012"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, NO_SUCH_FILE), (b"", "empty"), (bytes(range(256)) * 9, "binary")],
)
def test_a_bad_file_is_explained_and_what_was_open_stays(user_with, tmp_path, content, cause):
    user = user_with(PEOPLE)
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    user.open(tmp_path / "bad.csv")
    assert cause in user.window.messages.text
    assert user.column("name") == ["Ada", "Bo", "Cy"]


def test_an_error_inside_a_step_is_explained_and_changes_nothing(user_with, monkeypatch):
    user = user_with(PEOPLE)
    monkeypatch.setattr(Recase, "rewrite", lambda *_: 1 / 0)
    user.menu("Clean", "Change letter case…")
    assert "division by zero" in user.space.step.status.text()
    assert not user.space.step.apply.isEnabled()
    assert not user.document.snapshot.can_undo


def test_slow_work_shows_progress_and_can_be_cancelled(user_with, monkeypatch):
    user, threads = user_with(PEOPLE), []

    def endless(*_):
        threads.append(threading.current_thread())
        while True:
            progress.report(0.5)
            time.sleep(0.005)

    monkeypatch.setattr(Recase, "rewrite", endless)
    user.document.apply(Recase(columns="name"))
    status = user.window.status
    user.wait_until(status.cancel.isVisible)
    assert status.bar.value() == status.bar.maximum() // 2
    QTest.mouseClick(status.cancel, Qt.LeftButton)
    user.settle()
    assert threading.main_thread() not in threads
    assert not status.work.isVisible()
    assert not user.document.snapshot.can_undo


def test_the_theme_changes_the_grid_and_is_remembered(user_with, new_window):
    user = user_with(PEOPLE)

    def lightness():
        image = user.grid.viewport().grab().toImage()
        return image.pixelColor(image.width() - 5, image.height() - 5).lightness()

    user.menu("View", "Light theme")
    assert lightness() > 240
    user.menu("View", "Dark theme")
    assert lightness() < 60
    assert new_window().window.preferences.theme == "dark"


def test_exporting_over_the_source_needs_a_yes(user_with, tmp_path):
    user = user_with(PEOPLE)
    user.document.apply(Recase(columns="name", case="upper"))
    user.press("Ctrl+E")
    dialog = user.dialog
    user.type(str(tmp_path / "table.csv"), dialog.path)
    user.click(dialog.export)
    user.click_button("Choose another name")
    assert (tmp_path / "table.csv").read_text("utf-8") == PEOPLE
    user.click(dialog.export)
    user.click_button("Replace")
    assert "ADA" in (tmp_path / "table.csv").read_text("utf-8")


def test_an_unwritable_destination_is_explained(user_with, tmp_path):
    user = user_with(PEOPLE)
    user.press("Ctrl+E")
    user.type(str(tmp_path / "no" / "such.csv"), user.dialog.path)
    user.click(user.dialog.export)
    assert "Cannot write" in user.window.messages.text
