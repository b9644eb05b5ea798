"""Replaying a recipe on the open table, and saving the steps as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.grid.view import SheetView
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import (
    ElidedLabel,
    NoteLabel,
    button,
    check_box,
    clear_layout,
    frame,
    hbox,
    label,
    scroll_area,
    tooltip,
    vbox,
)
from workbench.gui.widgets.file_dialogs import choose_destination, choose_file, name_filter
from workbench.gui.widgets.messages import Dialog, EmptyState
from workbench.project.project import Project
from workbench.recipes.recipe import Recipe
from workbench.recipes.replay import Replay, replayed
from workbench.recipes.requirements import MissingColumn, MissingColumnsError
from workbench.wording import counted, listed, quoted

_RECIPES = name_filter("Recipes", [".json"])
_LANE = "recipe"
MAX_LISTED = 60


@tool("Replay a recipe…", "File", "playlist-play", search_terms=("apply operations", "run macro"))
def replay_recipe(display: Display, parent: QWidget) -> None:
    def read(path: Path) -> None:
        def work() -> tuple[Recipe, Project]:
            recipe = Recipe.read(path)
            return recipe, display.document.project.as_read_by(recipe)

        def show(found: tuple[Recipe, Project]) -> None:
            ReplayDialog(display, parent, *found, path.name).open()

        display.document.jobs.run(_LANE, "Reading the recipe", work, show)

    choose_file(parent, "Replay a recipe", _RECIPES, read)


@tool(
    "Save the steps as a recipe…",
    "File",
    "playlist-check",
    search_terms=("extract operations", "record macro"),
)
def save_recipe(display: Display, parent: QWidget) -> None:
    _save(display, parent, "Save a recipe", _RECIPES, ".recipe.json", Project.save_recipe)


@tool("Save the steps as a script…", "File", "language-python")
def save_script(display: Display, parent: QWidget) -> None:
    kinds = name_filter("Python scripts", [".py"])
    _save(display, parent, "Save a Python script", kinds, "_clean.py", Project.save_script)


def _save(
    display: Display,
    parent: QWidget,
    title: str,
    kinds: str,
    ending: str,
    write: Callable[[Project, Path], None],
) -> None:
    def chosen(path: Path) -> None:
        def work(project: Project) -> Recipe:
            write(project, path)
            return project.recipe()

        def tell(recipe: Recipe) -> None:
            notes = recipe.data_notes()
            saved = f"Saved {counted(len(recipe.steps), 'step')} in {path.name}."
            display.said.emit(" ".join([saved, *notes]), "warning" if notes else "good")

        display.document.act("Saving the steps", work, tell)

    choose_destination(parent, title, kinds, display.document.beside(ending), chosen)


@dataclass(frozen=True)
class _ReplayPreview:
    replay: Replay
    outcome: str
    sheet: Sheet


class ReplayDialog(Dialog):
    """Shows what the recipe would make of the table. Nothing changes until it is accepted."""

    def __init__(
        self, display: Display, parent: QWidget, recipe: Recipe, project: Project, name: str
    ) -> None:
        """`project` is the open one, or a new one if the recipe reads its file otherwise."""
        super().__init__(parent, f"Replay {name}", 860)
        self._display, self._document, self._recipe = display, display.document, recipe
        self._project = project
        self._replay: Replay | None = None
        self.choices: dict[str, ChoiceEditor] = {}
        self.refit = check_box("Learn afresh from this table")
        self.refit.setToolTip(tooltip("Otherwise means, ranges and categories stay as they were."))
        self.refit.toggled.connect(self._preview)
        self._pairs = QGridLayout()
        self._pairs.setColumnStretch(0, 1)
        ask = label("Which column here stands for each of these?", "muted", wrap=True)
        self._mapping = frame(vbox(label("Missing columns", "section"), ask, self._pairs))
        self._mapping.hide()
        self._lines, self._holder = vbox(spacing=10), vbox(margins=(1, 1))
        side = scroll_area(vbox(self._mapping, self._lines, ..., spacing=16, margins=(12, 10)))
        side.setFixedWidth(360)
        self.outcome = NoteLabel("strong")
        self.run = self.main_button("Replay", self._accept)

        result = frame(self._holder, "field")
        body = hbox(frame(vbox(side, margins=(1, 1)), "field"), result, spacing=14, grow=result)
        origin = f"made on {recipe.source.name}" if recipe.source else "written by hand"
        about = ElidedLabel(f"{counted(len(recipe.steps), 'step')}, {origin}.", "muted")
        heading = vbox(ElidedLabel(self.windowTitle(), "heading"), about, spacing=4)
        buttons = hbox(self.refit, ..., button("Cancel", self.reject), self.run)
        parts = heading, body, self.outcome, buttons
        self.setLayout(vbox(*parts, spacing=14, margins=(22, 20), grow=body))
        self.prefer_size(1040, 600)
        self.finished.connect(lambda: self._document.jobs.abandon(_LANE))
        self._preview()

    def _preview(self) -> None:
        project, recipe, refit = self._project, self._recipe, self.refit.isChecked()
        columns = {name: here for name, c in self.choices.items() if (here := c.value())}

        def work() -> _ReplayPreview | MissingColumnsError:
            try:
                replay = replayed(recipe, project.history, project.source, refit, columns)
            except MissingColumnsError as error:
                return error
            change = replay.draft.difference
            sheet = Sheet.of_change(change, Problems(change.after, []), only_affected=False)
            return _ReplayPreview(replay, change.effect.describe(), sheet.prepared())

        self._wait("Replaying…", "")
        self._document.jobs.run(_LANE, "Previewing the recipe", work, self._show, self._refuse)

    def _wait(self, title: str, hint: str) -> None:
        self._replay = None
        self.run.setEnabled(False)
        self.outcome.hide()
        clear_layout(self._lines)
        clear_layout(self._holder)
        self.state = EmptyState("playlist-play", title, hint)
        self._holder.addWidget(self.state)

    def _refuse(self, why: str) -> None:
        self._wait("The recipe does not fit this table", why)

    def _show(self, tried: _ReplayPreview | MissingColumnsError) -> None:
        if isinstance(tried, MissingColumnsError):
            self._ask_for(tried.missing, tried.spare)
            return
        self._replay, table = tried.replay, tried.replay.draft.table
        clear_layout(self._holder)
        self._holder.addWidget(SheetView(tried.sheet))
        self.outcome.say(f"Preview: {tried.outcome}. That leaves {table.describe_size()}.")
        self._list("To know", [*self._reading_notes(), *tried.replay.draft.notes], "warning")
        self._list("Steps", [f"{n}. {entry}" for n, entry in tried.replay.entries.items()], "")
        self.run.setEnabled(True)

    def _reading_notes(self) -> list[str]:
        if self._project is self._document.project:
            return []
        account = ", ".join(self._project.source.account)
        return [
            f"The file is read again as the recipe says: {account}. That makes a new project, and "
            "any work on this one is kept.",
            *self._project.notices,
        ]

    def _list(self, title: str, sentences: Sequence[str], look: str) -> None:
        if sentences:
            self._lines.addWidget(label(title, "section"))
        for sentence in sentences[:MAX_LISTED]:
            self._lines.addWidget(label(sentence, look, wrap=True))
        if more := len(sentences[MAX_LISTED:]):
            self._lines.addWidget(label(f"And {more:,} more.", "muted"))

    def _ask_for(self, missing: Sequence[MissingColumn], spare: Sequence[str]) -> None:
        new = [column for column in missing if column.name not in self.choices][:MAX_LISTED]
        for column in new if spare else ():
            choices = {None: "Choose…"} | {name: name for name in spare}
            editor = ChoiceEditor(choices, f"The column that stands for {column.name}")
            editor.setFixedWidth(170)
            editor.set_value(column.guess)
            editor.edited.connect(self._preview)
            self._pairs.addWidget(ElidedLabel(column.name), len(self.choices), 0)
            self._pairs.addWidget(editor, len(self.choices), 1)
            self.choices[column.name] = editor
        self._mapping.setVisible(bool(self.choices))
        if any(column.guess for column in new):
            self._preview()
            return
        hint = "Choose what stands for each, on the left." if spare else "It has none to spare."
        names = listed((quoted(column.name) for column in missing), joiner="or")
        self._wait(f"This table has no column named {names}", hint)

    def _accept(self) -> None:
        if (replay := self._replay) is None:
            return
        if (project := self._project) is not self._document.project:
            self.accept()
            self._document.successor_requested.emit(partial(_replayed, project, replay))
            return
        said = self._display.said
        skipped = len(replay.recipe.steps) - len(replay.entries)
        words = f"Replayed {counted(len(replay.entries), 'step')}"
        words += f", and skipped {skipped:,}." if skipped else "."
        self._document.act(
            "Replaying",
            lambda project: replay.commit(project.history),
            lambda _: said.emit(words, "warning" if skipped else "good"),
        )
        self.accept()


def _replayed(project: Project, replay: Replay) -> Project:
    project.notices += replay.commit(project.history)
    return project
