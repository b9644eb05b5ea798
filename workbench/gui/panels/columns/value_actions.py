"""The controls under a column's list of values, which rename, merge, lump and map them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from workbench.engine.step import Step
from workbench.gui.features.master_list import map_to_master_list
from workbench.gui.features.spelling import merge_spellings
from workbench.gui.state.display import Display
from workbench.gui.widgets.builders import button, frame, hbox, no_mnemonic, styled, vbox
from workbench.gui.widgets.keyboard import InlinePrompt, KeyButton, MenuEntry, pop_up
from workbench.table.column import Column
from workbench.transform.categories import LumpRare, renaming


class ValueActions(QFrame):
    # The user gave the values a new name.
    renamed = Signal()

    def __init__(
        self, display: Display, rename: Callable[[], object], tick_all: Callable[[], object]
    ) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self._standardising: Step | None = None
        self._has_lists = False
        self.rename = KeyButton("Rename", "F2", "Give the ticked values one name", rename)
        self.tick_all = button("Tick all", tick_all, "link")
        self.more = button("More…", self._show_more, "link")
        self.standardise = button("", lambda: display.step_requested.emit(self._standardising))
        self.prompt = InlinePrompt(is_stacked=True)
        row = hbox(self.rename, ..., self.tick_all, self.more, spacing=2)
        self._buttons = frame(vbox(row, self.standardise, spacing=4))
        styled(self, "footer").setLayout(vbox(self._buttons, self.prompt, margins=(10, 6)))
        self.standardise.hide()
        self.prompt.line.textEdited.connect(self._preview)
        self.prompt.closed.connect(self._follow_prompt)
        self._document.preview_changed.connect(self._follow_prompt)

    def offer(
        self, ticked: int, all_ticked: bool, has_lists: bool, standardising: Step | None
    ) -> None:
        self._has_lists, self._standardising = has_lists, standardising
        self.rename.setText(f"Merge {ticked:,}" if ticked > 1 else "Rename")
        self.tick_all.setText("Tick none" if all_ticked else "Tick all")
        self.standardise.setText(no_mnemonic(f"{standardising.title}…") if standardising else "")
        self.standardise.setVisible(standardising is not None)

    def ask_name(self, column: Column, values: list[str]) -> None:
        """Ask what to call these values, and propose the first. The grid previews the answer."""
        # This closes any step's form, which would take the focus as it went.
        self._display.panel_requested.emit("Columns")
        self._column, self._values = column, values
        question = f"Merge {len(values):,} as" if len(values) > 1 else "Rename to"
        self.prompt.ask(question, values[0].strip(), self._apply)
        self._buttons.hide()
        self._preview(self.prompt.line.text())

    def _step(self, name: str) -> Step | None:
        mapping = {old: name for old in self._values if old != name}
        return renaming(self._column, mapping) if mapping else None

    def _preview(self, name: str) -> None:
        if step := self._step(name):
            self._document.start_preview(lambda project: project.preview(step), owner=self)
        else:
            self._document.end_preview()

    def _apply(self, name: str) -> None:
        if step := self._step(name):
            self._document.apply(step)
            self.renamed.emit()

    def _follow_prompt(self) -> None:
        if self.prompt.isHidden():
            self._buttons.show()
            if self._document.preview and self._document.preview.owner is self:
                self._document.end_preview()

    def _show_more(self) -> None:
        display, window = self._display, self.window()
        entries: list[MenuEntry] = [
            ("Merge spellings…", partial(merge_spellings, display, window, True), "spellcheck"),
            (
                "Map to a master list…",
                partial(map_to_master_list, display, window),
                "format-list-checks",
            ),
        ]
        if display.column and not self._has_lists:
            lump = partial(display.step_requested.emit, LumpRare(columns=(display.column.name,)))
            entries.append((f"{LumpRare.title}…", lump, LumpRare.icon))
        pop_up(self.more, entries)
