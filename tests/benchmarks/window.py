"""Times the window, until each result is painted."""

import statistics
import subprocess
import sys
import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.benchmarks.event_loop import idle, new_window, run_stages
from tests.benchmarks.timing import peak_gb
from tests.benchmarks.work import COLUMN_STEPS, NUMBER, SMALL_CHANGES, mixed_steps

FRAMES = 100
KEYS = 15
HAND_EDITS = 1000

_START = """
import os
from PySide6.QtWidgets import QApplication
from workbench.gui.application import start_window
start_window(app := QApplication([])).repaint()
app.processEvents()
os._exit(0)
"""


class _User:
    """Each method starts pieces of work, and yields their names and the tests of being done."""

    def __init__(self, window):
        self.window, self.space = window, window.current.workspace
        self.document, self.display = self.space.document, self.space.display
        self.shown, self.rested = idle(window, "actions", "sheet"), idle(window)

    def checks(self, prefix=""):
        for name, pace in (("quick_checks", "quick"), ("slow_checks", "slow")):
            yield prefix + name, lambda p=pace: p not in self.document.pending and self.shown()
        yield prefix + "near_duplicates", self.rested

    def scroll(self):
        bar = self.space.grid.verticalScrollBar()
        for _ in range(FRAMES):
            bar.setValue(bar.value() + 3)
            self.space.grid.viewport().repaint()
            yield "frame", lambda: True

    def change_columns(self):
        from workbench.engine.step import parse_step

        for name, step in COLUMN_STEPS.items():
            self.document.apply(parse_step(step))
            yield name, self.shown
            yield from self.checks(f"{name}, ")

    def arrange(self):
        from workbench.gui.state.display import Sort
        from workbench.gui.state.filters import SearchFilter, ValuesFilter

        display, table = self.display, self.document.table
        display.set_sort(Sort(table[NUMBER].id))
        yield "sort", self.shown
        display.set_sort(None)
        for status in ("paid", "open", "shipped"):
            yield "", self.rested
            display.set_filter(ValuesFilter(table["status"].id, "status", frozenset([status])))
            yield "filter", self.shown
        display.set_filter(SearchFilter("bace"))
        yield "search", self.shown
        display.clear_filters()
        yield "", self.rested

    def review(self):
        def edit_by_hand(project):
            for row in range(1, HAND_EDITS + 1):
                project.apply({"step": "edit_cell", "row": row, "column": "age", "after": "40"})

        document = self.document
        document.act("Editing", edit_by_hand)
        yield "", self.rested
        self.window.activateWindow()
        self.space.review.start()
        yield "", self.rested
        for number in range(KEYS):
            before = document.snapshot
            QTest.keyClick(self.space.grid, Qt.Key.Key_A)
            yield "accept", self.shown
            assert document.snapshot is not before, "the key did nothing"
            yield from _think(number)
        for number, move in enumerate((document.undo, document.redo) * KEYS):
            move()
            yield "undo", self.shown
            yield from _think(number)

    def export(self, path):
        yield "", self.rested
        self.document.act("Exporting", lambda project: project.export(path))
        yield "export", idle(self.window, "actions")

    def take_mixed_steps(self):
        from workbench.engine.step import parse_step

        for number, step in enumerate(mixed_steps(len(self.document.table)), start=1):
            self.document.apply(parse_step(step))
            yield "mixed step", self.shown
            assert len(self.document.snapshot.revision.steps) == number, step
            yield "mixed step, quick_checks", lambda: "quick" not in self.document.pending
            if number % 25 == 0:
                yield "mixed step, other checks", self.rested


def _think(number):
    """Pauses of up to 0.6 s, so that keys meet the rescan at all of its stages."""
    until = time.perf_counter() + number % 7 / 10
    yield "between keys", lambda: time.perf_counter() > until


def _is_open(window):
    return window.current and window.current.workspace.updatesEnabled()


def _opening(window, path, figures):
    yield "", idle(window)
    window.open_file(path)
    yield "open", partial(_is_open, window)
    user = _User(window)
    yield from user.checks()
    figures["peak_gb"] = peak_gb()
    return user


def _working(window, path, figures):
    user = yield from _opening(window, path, figures)
    yield from user.scroll()
    yield from user.change_columns()
    yield from user.arrange()
    yield from user.review()
    yield from user.export(path.with_name("out.csv"))


def _working_on(window, path, figures):
    user = yield from _opening(window, path, figures)
    yield from user.take_mixed_steps()
    figures["later_peak_gb"] = peak_gb()


def _measured(stages, path):
    window, figures = new_window(), {}
    seconds, stalls = run_stages(window, stages(window, path, figures))
    figures |= {name: statistics.median(times) for name, times in seconds.items()}
    slowest = {f"slowest {name}": max(times) for name, times in seconds.items() if len(times) > 1}
    return figures | slowest | {f"stall in {name}": stall for name, stall in stalls.items()}


def in_window(path):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", _START], check=True)
    return {"start": time.perf_counter() - began} | _measured(_working, path)


def until_shown(path, small, clock):
    """The seconds until the file's first rows are painted, once another file has been open."""

    def stages():
        yield from _opening(window, small, {})
        window.close_project()
        yield "", idle(window)
        window.open_file(path)
        yield "shown", lambda: window.first_rows or _is_open(window)

    return run_stages(window := new_window(), stages(), clock)[0]["shown"][0]


def until_fresh(path, clock):
    """For each small change, the seconds until every check's highlights are painted."""

    def stages():
        from workbench.engine.step import parse_step

        user = yield from _opening(window, path, {})
        for name, step in SMALL_CHANGES.items():
            before = user.document.snapshot
            user.document.apply(parse_step(step))
            yield name, user.rested
            assert user.document.snapshot is not before, step

    seconds, _ = run_stages(window := new_window(), stages(), clock)
    return {name: seconds[name][0] for name in SMALL_CHANGES}


def over_mixed_steps(path):
    return _measured(_working_on, path)
