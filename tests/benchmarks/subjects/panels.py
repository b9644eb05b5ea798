"""Showing each panel, sub-tab and folded section, and opening each dialog and step form.

Beside the seconds until the content is there, it gives the longest stall of the event loop, and
the most work that the window's own thread did in one turn, which a busy machine does not inflate.
"""

import time
from collections import defaultdict

from PySide6.QtWidgets import QDialog, QTabWidget

from tests.benchmarks.event_loop import idle, new_window, run_stages

# The turns in which a panel is built, laid out and painted.
QUIET_TURNS = 4


def _panels(space):
    from workbench.gui.tools import declared

    for title in [panel.title for panel in declared()[0]]:
        space.reveal(title)
        yield title
        if title == "Columns":
            space.display.column_requested.emit(space.document.table.columns[1].id)
            yield "Columns: one column"
        panel = space.panels[title]
        yield from _folds(panel, title)
        for tabs in panel.parentWidget().findChildren(QTabWidget):
            for number in range(1, tabs.count()):
                tabs.setCurrentIndex(number)
                yield (name := f"{title}: {tabs.tabText(number)}")
                yield from _folds(panel, name)


def _folds(panel, name):
    from workbench.gui.widgets.collapsible import Collapsible

    for fold in panel.findChildren(Collapsible):
        if fold.button.isVisible() and not fold.is_open:
            fold.button.click()
            yield f"{name}: {fold.button.text()}"
            fold.button.click()
            yield ""


def _dialogs(space):
    from workbench.gui.tools import declared

    for tool in declared()[1]:
        tool.run(space.display, space)
        yield tool.title
        for dialog in space.window().findChildren(QDialog):
            dialog.reject()
        space.cancel_step()
        yield ""


def _forms(space):
    from workbench.engine.step import STEPS

    for step in STEPS.values():
        if step.menu:
            space.start_step(step, {})
            yield f"Form: {step.title}"
            space.cancel_step()
            yield ""


def _work(window, path):
    # The plots are imported meanwhile.
    yield "Getting ready"
    window.resize(1366, 768)
    window.open_file(path)
    yield "Opening"
    space = window.current.workspace
    columns = space.document.table.columns
    # A few classes, so that the panels about a target have one.
    target = min(columns, key=lambda column: abs(len(column.distinct) - 3))
    step = {"step": "set_meaning", "columns": target.name, "role": "target"}
    space.document.act("Choosing the target", lambda project: project.apply(step))
    yield ""
    for part in (_panels, _dialogs, _forms):
        yield from part(space)
    window.current.export()
    yield "Export…"


def _stages(window, path, busiest):
    is_idle, clock, quiet = idle(window), time.thread_time(), 0

    def is_done():
        nonlocal clock, quiet
        now = time.thread_time()
        busiest[name], clock = max(busiest[name], now - clock), now
        quiet = quiet + 1 if is_idle() else 0
        return quiet > QUIET_TURNS

    for name in _work(window, path):
        quiet = 0
        yield name, is_done


def measure(path, scratch, watch):
    window, busiest = new_window(), defaultdict(float)
    seconds, stalls = run_stages(window, _stages(window, path, busiest))
    for name, times in seconds.items():
        watch[name] = max(times)
        watch[f"stall in {name}"] = stalls[name]
        watch[f"busiest turn in {name}"] = busiest[name]
