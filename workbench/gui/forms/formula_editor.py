"""Writing a formula, with completion and lists of the columns and functions to put in it."""

import re
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter

from workbench.gui.forms.editors import DropDown, TextEditor
from workbench.gui.widgets.builders import NoteLabel, hbox, named, tooltip
from workbench.table.formulas.formula import column_reference
from workbench.table.formulas.functions import FUNCTIONS


class FormulaEditor(TextEditor):
    """It completes the word being typed, and explains the function that the cursor is in."""

    def __init__(self, columns: Iterable[str]) -> None:
        super().__init__()
        references = {name: column_reference(name) for name in columns}
        calls = {function.signature: f"{name}(" for name, function in FUNCTIONS.items()}
        self.completer = QCompleter([*references.values(), *calls.values()], self)
        self.completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer.setWidget(self.line)
        self.completer.activated.connect(self._complete)
        self.line.textEdited.connect(self._suggest)
        self.line.cursorPositionChanged.connect(self._explain)
        self.columns = self._list("Column", references)
        self.functions = self._list("Function", calls)
        for number, function in enumerate(FUNCTIONS.values()):
            self.functions.setItemData(number, tooltip(function.help), Qt.ItemDataRole.ToolTipRole)
        self.help = NoteLabel("muted")
        self._layout.addLayout(hbox(self.columns, self.functions, spacing=4))
        self._layout.addWidget(self.help)

    def _list(self, title: str, words: dict[str, str]) -> QComboBox:
        box = named(DropDown(title), f"Insert a {title.lower()}")
        box.setMinimumContentsLength(3)
        box.addItems(list(words))
        box.view().setMinimumWidth(220)
        box.activated.connect(partial(self._insert, box, list(words.values())))
        return box

    def _insert(self, box: QComboBox, words: list[str], number: int) -> None:
        box.setCurrentIndex(-1)
        self.line.setFocus()
        self.line.insert(words[number])

    def _typed(self) -> str:
        return self.line.text()[: self.line.cursorPosition()]

    def _word(self) -> str:
        typed = self._typed()
        if typed.count('"') % 2:
            return ""
        if typed.count("`") % 2:
            return typed[typed.rindex("`") :]
        return typed[len(re.sub(r"[^\W\d]\w*$", "", typed)) :]

    def _suggest(self) -> None:
        word = self._word()
        self.completer.setCompletionPrefix(word)
        if word and self.completer.currentCompletion() not in ("", word):
            self.completer.complete()
        elif popup := self.completer.popup():
            popup.hide()

    def _complete(self, word: str) -> None:
        self.line.cursorBackward(True, len(self._word()))
        self.line.insert(word)

    def _explain(self) -> None:
        unclosed: list[str] = []
        for token in re.finditer(r'"[^"]*"|`[^`]*`|(\w*)\(|\)', self._typed()):
            if token[0] == ")":
                del unclosed[-1:]
            elif token[1] is not None:
                unclosed.append(token[1].lower())
        function = next((FUNCTIONS[name] for name in reversed(unclosed) if name in FUNCTIONS), None)
        self.help.say(f"{function.signature}: {function.help}" if function else "")
