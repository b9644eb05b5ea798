"""How far the review has got, the kinds of problem, and the findings, most valuable first."""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import groupby

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QProgressBar

from workbench.engine.finding import Confidence, Finding, Kind
from workbench.engine.problem_counts import only_possible
from workbench.engine.verdicts import LIKE_YOUR_EDITS, Verdict
from workbench.gui.dialogs.verdicts import show_verdicts
from workbench.gui.review.review import SPOT_CHECK_HELP, Review
from workbench.gui.state.decisions import whole_fix
from workbench.gui.state.display import Display
from workbench.gui.state.filters import (
    AgeFilter,
    DecisionFilter,
    FindingFilter,
    KindFilter,
    ProblemFilter,
)
from workbench.gui.state.problems import KIND_ICONS
from workbench.gui.tools import panel, tool
from workbench.gui.widgets.builders import (
    ElidedLabel,
    button,
    frame,
    hbox,
    icon_button,
    named,
    search_field,
    styled,
    tooltip,
    vbox,
)
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.keyboard import MenuEntry, pop_up
from workbench.gui.widgets.kind_tiles import KindTiles
from workbench.gui.widgets.messages import EmptyState
from workbench.history.accepting import accept_label
from workbench.wording import counted, listed

# The list grows by this many findings at a time.
PAGE = 100
SEARCH_FROM = 12
SEARCH_FROM_HEIGHT = 380
_FIX_ALL_HELP = {
    "sure": "Preview every fix that needs no judgement.",
    "likely": "Preview the sure and likely fixes that only restate what the cells say.",
}
_DECIDE_HELP = "Go through the fixes that would replace a value or remove a record."
_FIX_WORDS = {"restates": "has a fix", "replaces": "yours to decide"}
_MORE = "more"
_STEPS = 1000


@tool("Review problems", "Review", "play-outline", "Ctrl+R")
def start_review(display: Display, parent: object) -> None:
    Review.of(display).start()


@tool("Fix everything sure…", "Clean", "auto-fix")
def fix_sure(display: Display, parent: object) -> None:
    _preview_fixes(display, "sure")


@tool("Fix everything likely…", "Clean", "auto-fix")
def fix_likely(display: Display, parent: object) -> None:
    _preview_fixes(display, "likely")


def _preview_fixes(display: Display, confidence: Confidence) -> None:
    display.document.start_preview(
        lambda p: p.checker.preview_restating(confidence)[0], accept_label(confidence)
    )


@panel("Problems", "left", "alert-circle-outline", 0)
class ProblemsPanel(QFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self._review = Review.of(display)
        self._kind: Kind | None = None
        self._listed: list[Finding] = []
        self._most, self._is_stale = PAGE, True
        # How many sure or likely problems were settled on the way to each revision, by its id. A
        # decision may raise others, so this is more than the fall in their number.
        self._settled: dict[int | None, int] = {}
        self._left, self._revision = 0, self._document.snapshot.revision
        self.tally = ElidedLabel(look="hint")
        self.bar = named(QProgressBar(textVisible=False, maximum=_STEPS), "Share reviewed")
        self.start = button("Review", self._review.start, "link")
        self.start.setToolTip(tooltip("Go through the problems, most valuable first (Ctrl+R)"))
        self.spot_check = button("Spot check", self._review.spot_check_requested.emit, "link")
        self.spot_check.setToolTip(tooltip(f"{SPOT_CHECK_HELP} (S)"))
        self.kinds = KindTiles()
        self.search = search_field("Find a problem or column", "Find a problem")
        self.list = ItemList("Problems")
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._empty = EmptyState("check-circle-outline")
        self.fix_all = button("", self._fix_or_decide, icon_name="auto-fix")
        self.more = icon_button("dots-horizontal", "More ways to close problems", self._show_more)

        self.set_aside = ElidedLabel(look="hint")
        self.bring_back = button("Bring back", self._bring_back, "link")
        self.bring_back.setToolTip(tooltip("Return what was set aside to the queue"))

        aside = hbox(self.set_aside, self.bring_back, margins=(12, 0), grow=self.set_aside)
        self._aside = frame(aside)
        heading = hbox(self.tally, ..., self.spot_check, self.start, spacing=2)
        progress = vbox(heading, self.bar, spacing=1, margins=(12, 4))
        self._searching = frame(vbox(self.search, margins=(10, 2)))
        footer = hbox(self.fix_all, self.more, spacing=4, margins=(10, 6))
        parts = (progress, self.kinds, self._searching, self.list, self._empty, self._aside, footer)
        styled(self, "panel").setLayout(vbox(*parts, spacing=2))
        self.kinds.chosen.connect(self._choose_kind)
        self.search.textChanged.connect(self._refresh)
        self.list.chosen.connect(self._choose)
        self.list.customContextMenuRequested.connect(self._show_finding_menu)
        self._document.problems_changed.connect(self._refresh)
        display.filters_changed.connect(self._refresh)

    def filter_for(self, finding: Finding) -> FindingFilter:
        where = listed(finding.column_names(self._document.table), most=2)
        return FindingFilter(finding.key, f"{finding.title}: {where}".removesuffix(": "))

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._refresh()

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_search()

    @property
    def _to_fix(self) -> Confidence:
        """The confidence of the safest fixes that are left, which the main button applies."""
        return "likely" if self._fixable("likely") and not self._fixable("sure") else "sure"

    def _fixable(self, confidence: Confidence) -> bool:
        return any(
            f.restates and f.confidence == confidence for f in self._document.problems.findings
        )

    @property
    def _to_decide(self) -> int:
        """The number of findings that await a decision, once nothing is left to fix in bulk."""
        if self._fixable(self._to_fix):
            return 0
        return len(DecisionFilter().findings(self._document.problems))

    def _fix_or_decide(self) -> None:
        if self._to_decide:
            self._decide()
        else:
            _preview_fixes(self._display, self._to_fix)

    def _decide(self) -> None:
        self._focus_on(DecisionFilter())

    def _focus_on(self, chosen: ProblemFilter) -> None:
        display, findings = self._display, chosen.findings(self._document.problems)
        columns = {column for finding in findings for column in finding.column_ids}
        if columns & display.hidden:
            display.set_hidden(display.hidden - columns)
        display.set_filter(chosen)
        self._review.start()

    def _show_search(self) -> None:
        is_long = len(self._document.problems.findings) >= SEARCH_FROM
        has_room = self.height() >= SEARCH_FROM_HEIGHT
        self._searching.setVisible((is_long and has_room) or bool(self.search.text()))

    def _count_settled(self) -> None:
        """An action is first shown with the earlier problems that it left untouched."""
        revision, left = self._document.snapshot.revision, self._document.problems.definite_count
        if revision is not self._revision and revision.id not in self._settled:
            fall = max(0, self._left - left) if revision.parent == self._revision.id else 0
            self._settled[revision.id] = self._settled.get(revision.parent, 0) + fall
        self._left, self._revision = left, revision

    def _refresh(self) -> None:
        self._count_settled()
        self._is_stale = not self.isVisible()
        if self._is_stale:
            return
        findings, active = (
            self._document.problems.by_priority,
            self._display.filters.get("problems"),
        )
        if isinstance(active, KindFilter):
            self._kind = active.kind
        elif active is None:
            self._kind = None
        was_first = [finding.key for finding in self._listed[:1]]
        self._listed = [f for f in findings if self._kind in (None, f.kind) and self._matches(f)]
        items = list(self._items())
        if (hidden := len(self._listed) - self._most) > 0:
            items.append(Item(_MORE, f"Show more ({hidden:,} to go)", icon_name="chevron-down"))
        self.kinds.show_tally(self._document.problems.decisions, self._kind)
        self.list.show_items(items, active)
        if any(f.check == LIKE_YOUR_EDITS and f.key not in was_first for f in self._listed[:1]):
            self.list.scrollToTop()
        self.list.setVisible(bool(items))
        self._show_search()
        self._empty.setVisible(not items)
        self.start.setVisible(bool(findings))
        self.spot_check.setVisible(self._review.is_running_low)
        self._show_fix_all()
        self._show_progress()
        self._show_set_aside()

    @property
    def _kinds_set_aside(self) -> list[Verdict]:
        return [v for v in self._document.snapshot.revision.verdicts if v.ruling == "set_aside"]

    def _show_set_aside(self) -> None:
        kinds, table = self._kinds_set_aside, self._document.table
        self._aside.setVisible(bool(kinds))
        self.set_aside.setText(f"{counted(len(kinds), 'kind')} set aside")
        lines = (f"{v.title}, {v.describe_subject(table)}: {v.note}" for v in kinds)
        self.set_aside.setToolTip(tooltip("\n".join(lines)))

    def _bring_back(self) -> None:
        kinds = self._kinds_set_aside
        self._document.act("Bringing back", lambda project: project.take_back(kinds))

    def _show_fix_all(self) -> None:
        text, help = f"Fix everything {self._to_fix}…", _FIX_ALL_HELP[self._to_fix]
        if count := self._to_decide:
            text, help = f"Decide {counted(count, 'fix', 'fixes')}", _DECIDE_HELP
        self.fix_all.setText(text)
        self.fix_all.setToolTip(tooltip(help))
        self.fix_all.setEnabled(bool(count) or self._fixable(self._to_fix))

    def _show_progress(self) -> None:
        problems = self._document.problems
        decisions, left = problems.decisions, problems.definite_count
        definite = decisions.total() - only_possible(decisions)
        reviewed = self._settled.get(self._revision.id, 0)
        # Short, since two links may stand beside it.
        text = f"{counted(definite, 'finding')} left" if reviewed else f"{definite:,} to review"
        if older := sum(f.left_open and f.is_at_least("likely") for f in problems.findings):
            text = f"{definite - older:,} new, {older:,} left open"
        self.tally.setText(text)
        help = f"The sure and likely ones, in {counted(left, 'cell or row', 'cells and rows')}."
        self.tally.setToolTip(tooltip(help))
        self.bar.setValue(_STEPS * reviewed // max(1, reviewed + left))
        if problems.findings:
            self._empty.say("Nothing matches", "Try a column's name or a word of the problem.")
        elif not self._document.is_checked:
            self._empty.say("Not checked yet", "Problems appear here as they are found.")
        elif reviewed or self._document.snapshot.revision.verdicts:
            self._empty.say("All reviewed", "Every decision is in the action log.")
        else:
            self._empty.say("No problems found", "Add a rule to check what only you know.")

    def _matches(self, finding: Finding) -> bool:
        if not (words := self.search.text().casefold().split()):
            return True
        names = finding.column_names(self._document.table)
        text = " ".join([finding.title, finding.confidence, *names]).casefold()
        return all(word in text for word in words)

    def _items(self) -> Iterator[Item]:
        """After a refresh, what is new and what was left open each have a heading."""
        has_headings = any(finding.left_open for finding in self._listed)
        for left_open, findings in groupby(self._listed[: self._most], lambda f: f.left_open):
            if has_headings:
                count, age = (
                    sum(f.left_open == left_open for f in self._listed),
                    AgeFilter(left_open),
                )
                icon = "history" if left_open else "star-four-points-outline"
                yield Item(
                    age, age.label, "", icon, figure=counted(count, "finding"), is_heading=True
                )
            yield from map(self._item, findings)

    def _item(self, finding: Finding) -> Item:
        where = listed(finding.column_names(self._document.table), most=3) or "whole rows"
        fix = [_FIX_WORDS[finding.fix.effect]] if finding.fix else []
        return Item(
            self.filter_for(finding),
            finding.title,
            " · ".join([finding.confidence, *fix, where]),
            KIND_ICONS[finding.kind],
            finding.kind,
            figure=f"{finding.count:,}",
            help=finding.reason,
        )

    def _choose_kind(self, kind: Kind) -> None:
        self._most = PAGE
        self._choose(KindFilter(kind))

    def _choose(self, key: Hashable) -> None:
        active = self._display.filters.get("problems")
        if not isinstance(key, ProblemFilter):
            self._most += PAGE
            self._refresh()
        elif key != active:
            self._focus_on(key)
        elif isinstance(key, FindingFilter) and self._kind:
            self._display.set_filter(KindFilter(self._kind))
        else:
            self._display.clear_filters(key.slot)

    def _show_more(self) -> None:
        findings, entries = self._document.problems.findings, list[MenuEntry]()
        if self._fixable("likely") and self._to_fix == "sure":
            likely = partial(fix_likely, self._display, self)
            entries.append(("Fix everything likely…", likely, "auto-fix"))
        if 0 < len(self._listed) < len(findings):
            entries.append(self._dismissal("listed finding", self._listed))
        if possible := [finding for finding in findings if finding.confidence == "possible"]:
            entries.append(self._dismissal("possible finding", possible))
        entries.append(("Verdicts…", partial(show_verdicts, self._display, self), "gavel"))
        pop_up(self.more, entries)

    def _dismissal(self, noun: str, findings: list[Finding]) -> MenuEntry:
        dismiss = partial(self._document.act, "Dismissing", lambda p: p.dismiss(findings))
        return f"Dismiss {counted(len(findings), noun)}", dismiss, "close"

    def _show_finding_menu(self, point: QPoint) -> None:
        document, place = self._document, self.list.indexAt(point).row()
        if place < 0 or not isinstance(self.list.items[place].key, FindingFilter):
            return
        place -= sum(item.is_heading for item in self.list.items[:place])
        finding, entries = self._listed[place], list[MenuEntry]()
        act = partial(partial, document.act, "Recording the verdict")
        if finding.fix:
            fix = partial(document.start_preview, lambda project: whole_fix(project, finding))
            entries.append(("Preview the fix…", fix, "eye-outline"))
        elif offer := finding.offer:
            start = partial(self._display.step_requested.emit, offer)
            entries.append((f"{offer.title}…", start, offer.icon))
        where = listed(finding.column_names(document.table), most=2) or "whole rows"
        entries += [
            ("Mark as genuine", act(lambda p: p.judge(finding)), "thumb-up-outline"),
            ("Dismiss", act(lambda p: p.dismiss([finding])), "close"),
            (f"Mute this check for {where}", act(lambda p: p.mute(finding)), "bell-off-outline"),
        ]
        if (rule := finding.rule) and rule not in document.snapshot.revision.rules:
            keep = partial(document.act, "Adding the rule", lambda p: p.add_rule(rule))
            entries.append(("Keep as a rule", keep, "scale-balance"))
        pop_up(self.list.viewport(), entries, point)
