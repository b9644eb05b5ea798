"""Times work in the window from inside `exec()`, which is where a starved event loop shows."""

import sys
import time
from collections import defaultdict

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication

from workbench.gui.application import start_window


def new_window():
    window = start_window(QApplication.instance() or QApplication([]))
    sys.excepthook = sys.__excepthook__
    return window


def idle(window, *lanes):
    """The test of there being no job in these lanes, or nothing to do at all."""

    def is_idle():
        if lanes:
            return not any(job.lane in lanes for job in window.jobs.jobs)
        building = window.current and window.current.workspace.panels.is_building
        return not (window.jobs.jobs or building)

    return is_idle


def run_stages(window, stages, clock=time.perf_counter):
    """`stages` starts a piece of work, then yields its name and the test of its being done.

    Returns, by name, the seconds of each stage, and the longest gap between a timer's ticks.
    Stages with no name are left out. The window is closed at the end.
    """
    seconds, stalls, failures = defaultdict(list), defaultdict(float), []
    name, is_done = "", lambda: True
    began = ticked = clock()

    def tick():
        nonlocal name, is_done, began, ticked
        now = clock()
        stalls[name], ticked = max(stalls[name], now - ticked), now
        try:
            if is_done():
                # Nothing is done until it has been painted.
                QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
                seconds[name].append(clock() - began)
                began = clock()
                name, is_done = next(stages)
        except Exception as end:
            failures.extend([] if isinstance(end, StopIteration) else [end])
            timer.stop()
            window.close_at_once()
            QApplication.exit()

    timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    QApplication.exec()
    if failures:
        raise failures[0]
    del seconds[""], stalls[""]
    return dict(seconds), dict(stalls)
