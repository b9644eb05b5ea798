"""The findings, grouped by kind. A click shows a finding's rows."""

from PySide6.QtWidgets import QFrame

from workbench.checks.finding import KIND_TITLES, KINDS, Finding, Kind
from workbench.gui.display import Display, Place
from workbench.gui.filters import FindingFilter, KindFilter, ProblemFilter
from workbench.gui.problems import KIND_ICONS, finding_key
from workbench.gui.tools import panel
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.messages import EmptyState
from workbench.gui.widgets.plain import button, stack, styled, tooltip
from workbench.project.checking import accept_label
from workbench.wording import listed

# With more findings than this, kinds start folded, so that all of them are in sight.
UNFOLDED_UP_TO = 10


@panel("Problems", "left", "alert-circle-outline", 0)
class ProblemsPanel(QFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self._unfolded: Kind | None = None
        self.list = ItemList("Problems")
        self.list.chosen.connect(self._choose)
        self._empty = EmptyState("check-circle-outline")
        self.fix_sure = button("Fix everything sure…", self._preview_sure, sign="auto-fix")
        self.fix_sure.setToolTip(tooltip("Preview every fix that needs no judgement."))
        footer = stack(self.fix_sure, margins=(10, 8))
        styled(self, "panel").setLayout(stack(self.list, self._empty, footer, spacing=0))
        self._document.problems_changed.connect(self._refresh)
        display.filters_changed.connect(self._refresh)
        self._refresh()

    def filter_for(self, finding: Finding) -> FindingFilter:
        where = listed(finding.column_names(self._document.table), most=2)
        return FindingFilter(finding_key(finding), f"{finding.title}: {where}".removesuffix(": "))

    def _refresh(self) -> None:
        findings = self._document.problems.findings
        items = []
        for kind in KINDS:
            if alike := [finding for finding in findings if finding.kind == kind]:
                is_open = len(findings) <= UNFOLDED_UP_TO or self._is_unfolded(kind, findings)
                items.append(_heading(kind, alike))
                items += map(self._item, alike if is_open else ())
        self.list.show_items(items, self._display.filters.get("problems"))
        self.list.setVisible(bool(items))
        self._empty.setVisible(not items)
        if self._document.is_checked:
            self._empty.say("No problems found", "Add a rule to check what only you know.")
        else:
            self._empty.say("Not checked yet", "Problems appear here as they are found.")
        self.fix_sure.setEnabled(any(f.fix and f.confidence == "sure" for f in findings))

    def _item(self, finding: Finding) -> Item:
        where = listed(finding.column_names(self._document.table), most=3) or "whole rows"
        facts = [where, finding.confidence, *(["has a fix"] if finding.fix else [])]
        return Item(
            self.filter_for(finding),
            finding.title,
            " · ".join(facts),
            figure=f"{finding.count:,}",
            help=finding.reason,
        )

    def _is_unfolded(self, kind: Kind, findings: list[Finding]) -> bool:
        """Until the user picks a kind, the one with the most pressing fix is open."""
        first = next((finding for finding in findings if finding.fix), findings[0])
        return kind == (self._unfolded or first.kind)

    def _choose(self, key: ProblemFilter) -> None:
        if findings := key.findings(self._document.problems):
            self._unfolded = findings[0].kind
        if key == self.list.active:
            self._display.clear_filters(key.slot)
        elif findings:
            part = findings[0].flagged[0]
            row = None if part.rows is None else int(part.rows[0])
            self._display.set_filter(key, Place(row, part.column))

    def _preview_sure(self) -> None:
        self._document.start_preview(lambda p: p.preview_accept("sure"), accept_label("sure"))


def _heading(kind: Kind, findings: list[Finding]) -> Item:
    possible = sum(finding.count for finding in findings if finding.confidence == "possible")
    definite = sum(finding.count for finding in findings) - possible
    return Item(
        KindFilter(kind),
        KIND_TITLES[kind],
        sign=KIND_ICONS[kind],
        tone=kind,
        figure=f"{definite:,}" if definite else "",
        aside=f"{possible:,} possible" if possible else "",
        is_heading=True,
    )
