"""Tables with known problems, and ways to review them as a person does."""

import threading
from contextlib import contextmanager

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.gui.state.jobs import ACTIONS

LEVELS = ("low", "high", "medium")


def csv_of(**columns):
    lines = zip(*columns.values(), strict=True)
    return "\n".join(",".join(map(str, line)) for line in (columns, *lines)) + "\n"


def spoilt(values, **by_row):
    """`r3=" x"` puts that text in row 3."""
    return [by_row.get(f"r{row}", value) for row, value in enumerate(values, start=1)]


def visits():
    """Stray spaces in rows 2, 5, 8 and 11; marks in 3 and 6; a gap in 4; an outlier in 20."""
    levels = [LEVELS[n % 3] for n in range(24)]
    return csv_of(
        visit_id=[f"V{n + 100}" for n in range(24)],
        level=spoilt(levels, r2=" high", r5="high ", r8=" high", r11=" high"),
        team=spoilt(["red", "red", "blue", "blue"] * 6, r3="N/A", r6="N/A"),
        size=spoilt([20 + n * 7 % 24 for n in range(24)], r4="", r20=95),
    )


def in_hand(user):
    """The row, the column's name and the kind of the problem under review."""
    hit, display = user.space.review.hit, user.space.display
    return hit and (display.cell.row, display.column.name, hit.finding.kind)


def reasons(user):
    return user.document.project.ledger().reason.tolist()


def choose_from_popup(user, start):
    menu = QApplication.activePopupWidget()
    chosen = next(action for action in menu.actions() if action.text().startswith(start))
    user.click(menu, menu.actionGeometry(chosen).center())


@contextmanager
def faster_than_the_actions(user):
    """Gives a way to press keys while no action can finish."""
    gate = threading.Event()
    user.window.jobs.run(ACTIONS, "Held up", gate.wait)

    def press(*keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget(), key)
            user.pump()

    try:
        yield press
    finally:
        gate.set()
    user.settle()
