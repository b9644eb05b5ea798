"""The guide that leads a newcomer from a messy table to its report, and follows their actions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QSizePolicy

from workbench.engine.finding import Confidence
from workbench.gui.panels.problems import fix_likely, fix_sure
from workbench.gui.review.review import Review
from workbench.gui.widgets.builders import IconLabel, button, hbox, icon_button, label, styled, vbox
from workbench.gui.widgets.visible_only import VisibleOnlyFrame
from workbench.history.accepting import accept_label
from workbench.project.exporter import Exported

_PREVIEW = "This is a preview, and nothing has changed yet. Apply keeps it; Undo takes it back."


@dataclass(frozen=True)
class Stage:
    title: str
    advice: str
    button: str
    run: Callable[[], object]
    is_done: Callable[[], bool]


class Guide(VisibleOnlyFrame):
    # The user has closed the guide, or has reached its end.
    finished = Signal()
    export_requested = Signal()

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review, self._document = review, review.document
        self._has_looked = False
        self._exported: Exported | None = None
        self._stages = self._make_stages()
        self.title, self.advice = label(look="strong"), label(wrap=True)
        self._place = label(look="hint")
        self.next = button("", lambda: self._stage.run(), "link")
        self.next.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.dismiss = icon_button(
            "close", "Close the guide. Help > Guide brings it back", self._end
        )
        words = vbox(hbox(self.title, self._place, ...), self.advice, spacing=1)
        compass = IconLabel("compass-outline", "accent", 22)
        parts = compass, words, self.next, self.dismiss
        styled(self, "info").setLayout(hbox(*parts, spacing=10, margins=(12, 6), grow=words))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()
        review.display.cell_changed.connect(self._notice_a_look)
        self._document.problems_changed.connect(self.refresh)
        self._document.preview_changed.connect(self.refresh)
        self._document.exported.connect(self._notice_export)

    def _make_stages(self) -> list[Stage]:
        display = self._review.display
        return [
            Stage(
                "Look at a problem",
                "Tinted cells have problems. Click one, and read why under the table.",
                "Show me one",
                self._show_a_problem,
                lambda: self._has_looked or bool(self._actions) or self._is_spotless,
            ),
            Stage(
                "Fix what is sure",
                "Some fixes need no judgement. You see them first.",
                "Preview the sure fixes",
                partial(fix_sure, display, self),
                partial(self._has_fixed, "sure"),
            ),
            Stage(
                "Decide one yourself",
                "On a problem, press A to accept its fix, E to edit it, or G if it is right.",
                "Go to a problem",
                self._show_a_problem,
                lambda: bool(self._actions - {accept_label("sure")}) or self._is_spotless,
            ),
            Stage(
                "Fix what is likely",
                "Go on one by one, or look over them all at once.",
                "Preview the likely fixes",
                partial(fix_likely, display, self),
                partial(self._has_fixed, "likely"),
            ),
            Stage(
                "Export",
                "You get the cleaned table, and a report of what was done and what is left.",
                "Export the table…",
                self.export_requested.emit,
                lambda: False,
            ),
        ]

    @property
    def _stage(self) -> Stage:
        if self._exported is None:
            return next(stage for stage in self._stages if not stage.is_done())
        report = self._exported.companions.get("report")
        shown = QUrl.fromLocalFile((report or self._exported.table.path.parent).resolve())
        return Stage(
            "That is the whole job",
            "Now try your own table. Commands finds any step by name.",
            "Read the report" if report else "Show the files",
            partial(QDesktopServices.openUrl, shown),
            lambda: True,
        )

    @property
    def _actions(self) -> set[str]:
        """The labels of the changes and verdicts that are not undone."""
        line, now = self._document.snapshot.line, self._document.snapshot.revision
        return {
            each.label for each in line if each.id <= now.id and (each.entries or each.verdicts)
        }

    @property
    def _is_spotless(self) -> bool:
        return self._document.is_checked and not self._document.problems.findings

    def _has_fixed(self, confidence: Confidence) -> bool:
        findings = self._document.problems.findings
        is_left = any(finding.restates and finding.confidence == confidence for finding in findings)
        return not is_left or accept_label(confidence) in self._actions

    def _show_a_problem(self) -> None:
        self._review.start()
        self._notice_a_look()

    def _notice_a_look(self) -> None:
        if not self._has_looked and (hit := self._review.hit) and hit.row is not None:
            self._has_looked = True
            self.refresh()

    def _notice_export(self, exported: Exported) -> None:
        if self.isVisible():
            self._exported = exported
            self.finished.emit()
            self.refresh()

    def update_contents(self) -> None:
        stage, is_previewing = self._stage, self._document.preview is not None
        number = self._stages.index(stage) + 1 if stage in self._stages else None
        self.title.setText("Look over the change" if is_previewing else stage.title)
        self._place.setText(
            f"{number} of {len(self._stages)}" if number and not is_previewing else ""
        )
        self.advice.setText(_PREVIEW if is_previewing else stage.advice)
        self.next.setText(stage.button)
        self.next.setVisible(not is_previewing)

    def _end(self) -> None:
        self._exported = None
        self.hide()
        self.finished.emit()
        self._review.keyboard_requested.emit()
