"""Times the window on a large table: python -m tests.benchmarks.window [ROWS]

Stalls are the longest gaps between the ticks of a timer, measured inside `exec()`.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.benchmarks.dirty_table import write_dirty_table
from workbench.gui.application import start_window
from workbench.gui.display import Sort
from workbench.gui.filters import SearchFilter, ValuesFilter
from workbench.steps.catalogue import parse_step


def script(window, path):
    """Starts a piece of work, then yields its name and the test of its being done."""

    def idle(*lanes):
        return lambda: not any(job.lane in lanes or not lanes for job in window.jobs.jobs)

    window.open_file(path)
    yield "open, until rows show", lambda: window.current
    space = window.current.workspace
    document, display, bar = space.document, space.display, space.grid.verticalScrollBar()
    yield "first findings", lambda: document.problems.findings
    yield "all checks", idle()
    frames = iter(range(100))

    def scrolled():
        bar.setValue((bar.value() + 3) % bar.maximum())
        space.grid.viewport().repaint()
        return next(frames, None) is None

    yield "scroll 100 frames", scrolled
    for step in (
        {"step": "recase", "columns": "city", "case": "lower"},
        {"step": "standardise_numbers", "columns": "amount"},
        {"step": "standardise_dates", "columns": "placed"},
        {"step": "recase", "columns": "email", "case": "upper"},
        {"step": "delete_rows", "rows": [5]},
    ):
        document.apply(parse_step(step))
        yield f"{step['step']} {step.get('columns', '')}", idle("actions", "sheet")
    for name in ("undo", "redo"):
        getattr(document, name)()
        yield name, idle("actions", "sheet")
    yield "all checks again", idle()
    display.set_sort(Sort(document.table["amount"].id))
    yield "sort", idle("sheet")
    display.set_filter(ValuesFilter(document.table["status"].id, "status", frozenset(["paid"])))
    yield "filter", idle("sheet")
    display.set_filter(SearchFilter("bace"))
    yield "search", idle("sheet")
    document.act("Exporting", lambda project: project.export(path.with_name("out.csv")))
    yield "export CSV", idle("actions")


def measure(path):
    app = QApplication([])
    window = start_window(app)
    sys.excepthook = sys.__excepthook__
    stages = script(window, path)
    now = {"stage": None}

    def tick():
        moment = time.perf_counter()
        if now["stage"]:
            name, is_done = now["stage"]
            now.update(stall=max(now["stall"], moment - now["tick"]), tick=moment)
            if not is_done():
                return
            memory = psutil.Process().memory_info().rss / 1e9
            took, stall = moment - now["began"], now["stall"] * 1000
            print(
                f"{name:32}{took:8.3f} s   longest stall {stall:5.0f} ms   {memory:.2f} GB",
                flush=True,
            )
        now.update(began=moment, tick=moment, stall=0, stage=next(stages, None))
        if now["stage"] is None:
            timer.stop()
            window.close_at_once()

    timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    QTimer.singleShot(3000, timer.start)
    app.exec()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        write_dirty_table(table := Path(folder, "dirty.csv"), int((sys.argv[1:] or [10**6])[0]))
        measure(table)
