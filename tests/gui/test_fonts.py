"""Nothing is cut off, in any of the common fonts that are installed."""

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import (
    QCheckBox,
    QLabel,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QTabBar,
    QWidget,
)

from workbench.engine.step import STEPS
from workbench.gui.theme import apply_theme
from workbench.gui.tools import declared

# DejaVu Sans and Verdana are the widest.
FONTS = ("DejaVu Sans", "Verdana", "Noto Sans", "Liberation Sans", "Segoe UI", "Helvetica Neue")
VISITS = "town,born,age,mass,paid\n" + "".join(
    f"{town},2001-02-{n % 28 + 1:02},{n % 9 or ''},{n * 7 % 50},{n % 2}\n"
    for n, town in enumerate(["Rome", " Rome", "Oslo"] * 20)
)
SMALL = QSize(960, 510)
DIALOGS = ("Merge spellings", "Review duplicates", "Add a rule", "Who can be singled out")


@pytest.fixture(params=FONTS)
def font(request, qapp):
    if request.param not in QFontDatabase.families():
        pytest.skip(f"{request.param} is not installed.")
    apply_theme("system")
    usual = qapp.font()
    chosen = QFont(usual)
    chosen.setFamilies([request.param])
    qapp.setFont(chosen)
    yield request.param
    qapp.setFont(usual)


def cut_off(window):
    """What in a window is narrower than its text or its content."""
    found = []
    for widget in (each for each in window.findChildren(QWidget) if each.isVisible()):
        if isinstance(widget, QScrollArea) and not widget.horizontalScrollBar().isVisible():
            if widget.widget().width() > widget.viewport().width():
                found.append(type(widget.parent()).__name__)
        elif isinstance(widget, QLabel | QCheckBox | QRadioButton | QPushButton):
            is_wrapped = widget.hasHeightForWidth()
            if not is_wrapped and widget.width() < widget.minimumSizeHint().width():
                found.append(widget.text())
    return found


def test_every_form_panel_and_dialog_fits_a_small_window(font, user_with):
    user, faults = user_with(VISITS), {}
    assert user.window.fontInfo().family() == font
    user.window.resize(SMALL)
    user.document.apply(STEPS["set_meaning"](columns=("paid",), role="target"))

    def look(name, window=user.window):
        user.settle()
        assert window.size().boundedTo(SMALL) == window.size(), name
        if found := cut_off(window):
            faults[name] = found

    user.settle()
    user.click_cell(2, "town")
    look("review")
    for step in (step for step in STEPS.values() if step.menu and step.menu[0] == "Clean"):
        user.space.start_step(step)
        look(step.id)
    user.space.cancel_step()
    user.click_cell(2, "age")
    for panel in declared()[0]:
        user.space.docks.reveal(panel.title)
        look(panel.title)
        for tabs in user.space.panels[panel.title].findChildren(QTabBar):
            for number in range(1, tabs.count()):
                tabs.setCurrentIndex(number)
                look(f"{panel.title}, {tabs.tabText(number)}")
    for title in DIALOGS:
        user.menu("Clean", f"{title}…")
        look(title, user.dialog)
        user.press("Esc")
    user.click(user.space.rows_bar.change)
    look("reading", user.dialog)
    user.press("Esc")
    user.press("Ctrl+E")
    user.click(user.dialog.more)
    look("export", user.dialog)
    user.press("Esc")
    assert faults == {}
