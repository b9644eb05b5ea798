"""The decisions that the review offers, each with its title, icon and key."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.gui.review.review import Review
from workbench.gui.state.decisions import can_accept
from workbench.gui.state.problems import Hit

# The title of the panel that the key H opens.
CELL_HISTORY = "Cell history"


@dataclass(frozen=True)
class Decision:
    title: str
    icon_name: str
    key: str
    make: Callable[[Review, Hit], object]
    suits: Callable[[Hit], bool] = lambda hit: True


ACCEPT = Decision("Accept the suggestion", "check", "A", Review.accept, can_accept)
ACCEPT_ALL = Decision(
    "Accept for the whole finding",
    "check-all",
    "Shift+A",
    Review.accept_finding,
    lambda hit: bool(hit.finding.fix or hit.finding.offer),
)
PREVIEW = Decision(
    "Preview for the whole finding…", "eye-outline", "V", Review.preview_finding, ACCEPT_ALL.suits
)
COMPARE = Decision(
    "Compare side by side…",
    "compare-horizontal",
    "C",
    Review.compare,
    lambda hit: hit.finding.kind == "spelling" or bool(hit.duplicates),
)
MISSING = Decision(
    "Set to missing",
    "eraser",
    "M",
    Review.set_missing,
    lambda hit: hit.row is not None and hit.part.column is not None,
)
DELETE = Decision(
    "Delete the row", "table-row-remove", "D", Review.delete_row, lambda hit: hit.row is not None
)
GENUINE = Decision("Mark as genuine", "thumb-up-outline", "G", Review.mark_genuine)
KEEP_RULE = Decision(
    "Keep as a rule", "scale-balance", "K", Review.keep_rule, lambda hit: bool(hit.finding.rule)
)
NOT_APPLICABLE = Decision(
    "These gaps do not apply…",
    "circle-off-outline",
    "I",
    Review.declare_not_applicable,
    lambda hit: hit.finding.kind == "gap",
)
DECISIONS = (
    ACCEPT,
    ACCEPT_ALL,
    PREVIEW,
    COMPARE,
    MISSING,
    DELETE,
    GENUINE,
    Decision(
        "Mark the whole finding as genuine", "thumb-up", "Shift+G", Review.mark_finding_genuine
    ),
    Decision("Dismiss the finding", "close", "X", Review.dismiss_finding),
    Decision("Mute this check for the column", "bell-off-outline", "Shift+X", Review.mute),
    NOT_APPLICABLE,
    KEEP_RULE,
)
