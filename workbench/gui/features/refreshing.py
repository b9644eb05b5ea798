"""Refreshing the open project with the next delivery of its source."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.gui.dialogs.database import DatabaseDialog
from workbench.gui.dialogs.reading import ReadingDialog
from workbench.gui.features.base.replay_dialog import LANE, MAX_LISTED, ReplayingDialog
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import button, check_box, clear_layout, frame, hbox, label
from workbench.gui.widgets.file_dialogs import choose_file, name_filter
from workbench.io.options import ReadOptions
from workbench.io.reader_registry import readable_endings
from workbench.io.reading import read_bytes
from workbench.project.deliveries import Delivery, Refreshed
from workbench.project.project import Project
from workbench.recipes.refreshing import ColumnMapping
from workbench.shipped import SAMPLES
from workbench.wording import listed, quoted

_GONE = ""
_IGNORING = (
    "Your edits and removals follow only records that are the same. Ignore a column if it "
    "describes the file, as the day of the export does, and not if it makes another record."
)


@tool(
    "Refresh with a new file…",
    "File",
    "refresh",
    "Ctrl+Shift+R",
    order=-2,
    search_terms=("next month", "change source", "update data"),
)
def refresh_with_file(display: Display, parent: QWidget) -> None:
    def chosen(path: Path) -> None:
        RefreshDialog(display, parent, [path]).open()

    source = display.document.project.source
    later = (s.next_path for s in SAMPLES if s.file == source.name and not source.path)
    kinds = name_filter("Tables", readable_endings())
    choose_file(parent, "Choose the new file", kinds, chosen, next(later, source.path))


@tool("Refresh from the same place…", "File", "reload", order=-1, search_terms=("reload",))
def refresh_in_place(display: Display, parent: QWidget) -> None:
    def connected(address: Path | str, options: ReadOptions) -> None:
        RefreshDialog(display, parent, [], str(address), options).open()

    source = display.document.project.source
    places = [Path(place) for place in source.origin or filter(None, [source.path])]
    if places and all(place.is_absolute() for place in places):
        RefreshDialog(display, parent, places).open()
    elif source.is_extract and source.origin:
        jobs = display.document.jobs
        DatabaseDialog(parent, jobs, source.origin[0], connected, source.resolved).open()
    else:
        display.said.emit(f"{source.name} was not opened from a file or a folder.", "warning")


class RefreshDialog(ReplayingDialog):
    icon_name = "refresh"

    def __init__(
        self,
        display: Display,
        parent: QWidget,
        places: list[Path],
        address: str = "",
        options: ReadOptions | None = None,
    ) -> None:
        """A server's `address` stands in for `places`. It may hold a password."""
        project = display.document.project
        self._origin = address or (places[0] if len(places) == 1 else places)
        kept = f"Your work on {project.source.name} stays as it is"
        about = f"This makes a new project. {kept}, {display.document.where_kept}."
        title = f"Refresh with {listed(place.name for place in places) or 'the database'}"
        super().__init__(display, parent, title, about, "Refresh")
        self._project, self._places = project, places
        self._delivery: Delivery | None = None
        self._later: Project | None = None
        self._files: dict[str, Path] = {}
        self._ignore: dict[str, bool] = {}
        if len(places) == 1 and places[0].is_file() and not project.source.is_extract:
            self._links.addWidget(button("Change how it is read…", self._adjust, "link"))
        self._read(dict(options or {}))

    def _adjust(self) -> None:
        def chosen(options: ReadOptions) -> None:
            self._read(dict(options))

        path, source = self._places[0], self._delivery.source if self._delivery else None
        data = partial(read_bytes, path)
        ReadingDialog(self, self._document.jobs, path.name, data, source, chosen).open()

    def _read(self, reading: dict[str, Any]) -> None:
        project, origin = self._project, self._origin

        def work() -> tuple[Delivery, ColumnMapping]:
            delivery = Delivery.read(origin, project.source, project.source_bytes, reading)
            return delivery, ColumnMapping.of(project.history, delivery.source.table, {})

        self._delivery = None
        self._forget_choices()
        self._wait("Reading…")
        self._document.jobs.run(LANE, "Reading the new file", work, self._propose, self._refuse)

    def _forget_choices(self) -> None:
        self._ignore = {}
        self.choices.clear()
        clear_layout(self._pairs)
        self._mapping.hide()

    def _propose(self, read: tuple[Delivery, ColumnMapping]) -> None:
        self._delivery, columns = read
        spare: dict[str | None, str] = {name: name for name in columns.spare}
        others = [column for column in columns.missing if column not in columns.unsettled]
        for column in [*columns.unsettled, *others][:MAX_LISTED]:
            ask: dict[str | None, str] = {None: "Choose…"} if column in columns.unsettled else {}
            self._ask(column.name, {**ask, _GONE: "None: it is gone", **spare}, column.guess)
        self._preview()

    def _preview(self) -> None:
        if (delivery := self._delivery) is None:
            return
        if waiting := [quoted(name) for name, c in self.choices.items() if c.value() is None]:
            self._document.jobs.abandon(LANE)
            title = f"The new file has no column named {listed(waiting, joiner='or')}"
            self._wait(title, "Choose what stands for each, on the left.")
            return
        columns = {name: choice.value() or None for name, choice in self.choices.items()}
        settings = dict(self._files), self.refit.isChecked(), self._ignore
        refresh = partial(self._project.refresh, delivery, columns, *settings)

        def work() -> tuple[Project, Sheet]:
            later = refresh()
            return later, Sheet.of_table(Problems(later.table, [])).prepared()

        self._wait("Replaying your steps…")
        self._document.jobs.run(LANE, "Refreshing", work, self._show, self._refuse)

    def _refuse(self, why: str) -> None:
        self._wait("This cannot be used to refresh", why)
        self._offer_lookups()

    def _show(self, result: tuple[Project, Sheet]) -> None:
        self._later, sheet = result
        told = self._later.refreshed
        assert told is not None
        self._show_result(sheet, f"{told.overview} The result has {sheet.table.describe_size()}.")
        self._list("Steps that cannot run", told.failures, "bad")
        self._offer_ignoring(told)
        self._list("To know", told.notes, "")
        self._offer_lookups()
        self._list("Not carried over", [str(each) for each in told.left_behind], "warning")

    def _offer_ignoring(self, told: Refreshed) -> None:
        def toggled(name: str, is_ticked: bool) -> None:
            self._ignore = self._ignore | {name: is_ticked}
            self._preview()

        if names := sorted({*told.ignored, *told.changing, *self._ignore})[:MAX_LISTED]:
            self._lines.addWidget(label("Different in nearly every row", "section"))
            self._lines.addWidget(label(_IGNORING, "muted", wrap=True))
        for name in names:
            box = check_box(f"Ignore {name}", name in told.ignored)
            box.toggled.connect(partial(toggled, name))
            self._lines.addWidget(frame(hbox(box, ...)))

    def _offer_lookups(self) -> None:
        def chosen(name: str, path: Path) -> None:
            self._files[name] = path
            self._preview()

        kinds = name_filter("Tables", readable_endings())
        for name in self._project.lookups if self._delivery else ():
            title = f"Choose a file for {name}"
            browse = partial(choose_file, self, title, kinds, partial(chosen, name))
            self._lines.addWidget(frame(hbox(button(f"{title}…", browse, "link"), ...)))

    def _accept(self) -> None:
        if (later := self._later) and (told := later.refreshed):
            # The rest was shown here, and what was not carried over has a tab of its own.
            later.notices[:] = told.failures
            self.accept()
            self._document.successor_requested.emit(lambda: later)
