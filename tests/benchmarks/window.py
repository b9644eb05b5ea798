"""Times the window. A stall is the longest gap between a timer's ticks, inside `exec()`."""

import statistics
import subprocess
import sys
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.gui.application import start_window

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


def _stages(window, path, text, number, date):
    """Starts a piece of work, then yields its name and the test of its being done."""

    def idle(*lanes):
        return lambda: not any(job.lane in lanes or not lanes for job in window.jobs.jobs)

    yield "", idle()
    window.open_file(path)
    yield "open", lambda: window.current
    from workbench.gui.display import Sort
    from workbench.gui.filters import SearchFilter, ValuesFilter
    from workbench.steps.catalogue import parse_step

    space = window.current.workspace
    document, display, bar = space.document, space.display, space.grid.verticalScrollBar()
    shown = idle("actions", "sheet")
    yield "first_findings", lambda: document.problems.findings
    yield "all_checks", idle()
    for _ in range(FRAMES):
        bar.setValue(bar.value() + 3)
        space.grid.viewport().repaint()
        yield "frame", lambda: True
    for name, step in {
        "recase": {"step": "recase", "columns": text, "case": "title"},
        "to_number": {"step": "standardise_numbers", "columns": number},
        "to_date": {"step": "standardise_dates", "columns": date, "order": "dmy"},
    }.items():
        document.apply(parse_step(step))
        yield name, shown
        carried = document.problems
        yield f"{name} highlights", lambda old=carried: document.problems is not old and shown()
        yield "rescan", idle()

    def edit_by_hand(project):
        for row in range(1, HAND_EDITS + 1):
            project.apply({"step": "edit_cell", "row": row, "column": "age", "after": "40"})

    document.act("Editing", edit_by_hand)
    yield "", idle()
    display.set_sort(Sort(document.table[number].id))
    yield "sort", shown
    display.set_sort(None)
    display.set_filter(ValuesFilter(document.table["status"].id, "status", frozenset(["paid"])))
    yield "filter", shown
    display.set_filter(SearchFilter("bace"))
    yield "search", shown
    display.clear_filters()
    yield "", idle()
    window.activateWindow()
    space.review.start()
    yield "", idle()
    for _ in range(KEYS):
        before = document.snapshot
        QTest.keyClick(space.grid, Qt.Key.Key_A)
        yield "accept", shown
        assert document.snapshot is not before, "the key did nothing"
    for move in (document.undo, document.redo) * KEYS:
        move()
        yield "undo", shown
    document.act("Exporting", lambda project: project.export(path.with_name("out.csv")))
    yield "export", idle("actions")


def in_window(path, text, number, date, _distinct):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", _START], check=True)
    seconds, stalls, now = {"start": [time.perf_counter() - began]}, {}, {"stage": None}
    app = QApplication([])
    window = start_window(app)
    sys.excepthook = sys.__excepthook__
    stages = _stages(window, path, text, number, date)

    def tick():
        moment = time.perf_counter()
        if now["stage"]:
            name, is_done = now["stage"]
            stalls[name], now["tick"] = max(stalls.get(name, 0), moment - now["tick"]), moment
            if not is_done():
                return
            seconds.setdefault(name, []).append(moment - now["began"])
        now.update(began=moment, tick=moment, stage=next(stages, None))
        if now["stage"] is None:
            timer.stop()
            window.close_at_once()

    timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    app.exec()
    medians = {name: statistics.median(times) for name, times in seconds.items() if name}
    return medians | {f"stall in {name}": stall for name, stall in stalls.items() if name}
