"""Saving any chart of any panel as a PNG or SVG file."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.gui.features.base.live_panel import LivePanel
from workbench.gui.state.display import Display
from workbench.gui.state.jobs import ACTIONS
from workbench.gui.widgets.builders import action
from workbench.gui.widgets.drawing import Drawing, Picture, charts_in, one_line, png_of
from workbench.gui.widgets.file_dialogs import choose_destination, name_filter
from workbench.io.atomic_write import replacing
from workbench.wording import shortened

_FORMATS = ".png", ".svg"


def offer_charts(display: Display, within: QWidget, where: QPoint, *more: QAction) -> None:
    """Pop up a menu that saves `within` if it is a chart, or else any of the charts in it."""
    menu = QMenu(within)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    charts = [within] if isinstance(within, Drawing) else charts_in(within)
    for chart in charts:
        title = shortened(one_line(chart.accessibleName()))
        for suffix in _FORMATS:
            text = f"Save “{title}” as {suffix[1:].upper()}…"
            menu.addAction(action(menu, text, partial(_choose_file, display, chart, suffix)))
        menu.addSeparator()
    if not charts:
        menu.addAction("No chart is shown").setEnabled(False)
    menu.addActions(more)
    menu.popup(where)


def picture_of(chart: Drawing) -> Picture:
    panel: QWidget | None = chart
    while panel and not isinstance(panel, LivePanel):
        panel = panel.parentWidget()
    return Picture(chart, panel.caption if isinstance(panel, LivePanel) else "")


def _choose_file(display: Display, chart: Drawing, suffix: str) -> None:
    words = "_".join(re.findall(r"\w+", chart.accessibleName().lower()))[:40]
    proposed = display.document.beside(f"_{words}{suffix}")
    kinds = name_filter(f"{suffix[1:].upper()} pictures", [suffix])
    save = partial(_save, display, chart)
    choose_destination(chart.window(), "Save the chart", kinds, proposed, save)


def _save(display: Display, chart: Drawing, path: Path) -> None:
    if (suffix := path.suffix.lower()) not in _FORMATS:
        display.said.emit(f"{path.name} was not saved: end its name in .png or .svg.", "bad")
        return
    picture = picture_of(chart)
    drawn = picture.svg() if suffix == ".svg" else picture.image()

    def write() -> None:
        with replacing(path) as file:
            file.write(drawn if isinstance(drawn, bytes) else png_of(drawn))

    def tell(_: None) -> None:
        display.said.emit(f"Saved {path.name} in {path.parent}.", "good")

    display.document.jobs.run(ACTIONS, "Saving the chart", write, tell)
