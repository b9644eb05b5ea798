"""Replaying a recipe on the open table, and saving the steps as one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.gui.features.base.replay_dialog import LANE, MAX_LISTED, ReplayingDialog
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.tools import tool
from workbench.gui.widgets.file_dialogs import choose_destination, choose_file, name_filter
from workbench.project.project import Project
from workbench.recipes.recipe import Recipe
from workbench.recipes.replay import Replay
from workbench.recipes.requirements import MissingColumn, MissingColumnsError
from workbench.recipes.script import LEARNED_ENDING
from workbench.wording import counted, listed, quoted

_RECIPES = name_filter("Recipes", [".json"])


@tool("Replay a recipe…", "File", "playlist-play", search_terms=("apply operations", "run macro"))
def replay_recipe(display: Display, parent: QWidget) -> None:
    def read(path: Path) -> None:
        def work() -> tuple[Recipe, Project]:
            recipe = Recipe.read(path)
            return recipe, display.document.project.as_read_by(recipe)

        def show(found: tuple[Recipe, Project]) -> None:
            ReplayDialog(display, parent, *found, path.name).open()

        display.document.jobs.run(LANE, "Reading the recipe", work, show)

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
    title = "Save a Python script"
    _save(display, parent, title, kinds, "_clean.py", Project.save_script, LEARNED_ENDING)


def _save(
    display: Display,
    parent: QWidget,
    title: str,
    kinds: str,
    ending: str,
    write: Callable[[Project, Path], None],
    companion_ending: str = "",
) -> None:
    def chosen(path: Path) -> None:
        def work(project: Project) -> Recipe:
            write(project, path)
            return project.recipe()

        def tell(recipe: Recipe) -> None:
            notes = recipe.data_notes()
            beside = f" and {path.stem}{companion_ending}" if companion_ending else ""
            saved = f"Saved {counted(len(recipe.steps), 'step')} in {path.name}{beside}."
            display.said.emit(" ".join([saved, *notes]), "warning" if notes else "good")

        display.document.act("Saving the steps", work, tell)

    choose_destination(parent, title, kinds, display.document.beside(ending), chosen)


@dataclass(frozen=True)
class _ReplayPreview:
    replay: Replay
    outcome: str
    sheet: Sheet


class ReplayDialog(ReplayingDialog):
    """Shows what the recipe would make of the table."""

    def __init__(
        self, display: Display, parent: QWidget, recipe: Recipe, project: Project, name: str
    ) -> None:
        """`project` is the open one, or a new one if the recipe reads its file otherwise."""
        origin = f"made on {recipe.source.name}" if recipe.source else "written by hand"
        about = f"{counted(len(recipe.steps), 'step')}, {origin}."
        super().__init__(display, parent, f"Replay {name}", about, "Replay")
        self._recipe, self._project = recipe, project
        self._replay: Replay | None = None
        self._preview()

    def _preview(self) -> None:
        project, recipe, refit = self._project, self._recipe, self.refit.isChecked()
        columns = {name: here for name, c in self.choices.items() if (here := c.value())}

        def work() -> _ReplayPreview | MissingColumnsError:
            try:
                replay = project.preview_replay(recipe, refit, columns)
            except MissingColumnsError as error:
                return error
            change = replay.draft.difference
            sheet = Sheet.of_change(change, Problems(change.after, []), only_affected=False)
            return _ReplayPreview(replay, change.effect.describe(), sheet.prepared())

        self._replay = None
        self._wait("Replaying…")
        self._document.jobs.run(LANE, "Previewing the recipe", work, self._show, self._refuse)

    def _refuse(self, why: str) -> None:
        self._wait("The recipe does not fit this table", why)

    def _show(self, tried: _ReplayPreview | MissingColumnsError) -> None:
        if isinstance(tried, MissingColumnsError):
            self._ask_for(tried.missing, tried.spare)
            return
        self._replay, table = tried.replay, tried.replay.draft.table
        outcome = f"Preview: {tried.outcome}. That leaves {table.describe_size()}."
        self._show_result(tried.sheet, outcome)
        self._list("To know", [*self._reading_notes(), *tried.replay.draft.notes], "warning")
        self._list("Steps", [f"{n}. {entry}" for n, entry in tried.replay.entries.items()], "")

    def _reading_notes(self) -> list[str]:
        if self._project is self._document.project:
            return []
        account = ", ".join(self._project.source.account)
        return [
            f"The file is read again as the recipe says: {account}. That makes a new project, and "
            "any work on this one is kept.",
            *self._project.notices,
        ]

    def _ask_for(self, missing: Sequence[MissingColumn], spare: Sequence[str]) -> None:
        new = [column for column in missing if column.name not in self.choices][:MAX_LISTED]
        for column in new if spare else ():
            self._ask(column.name, {None: "Choose…", **{n: n for n in spare}}, column.guess)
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
