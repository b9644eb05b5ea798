"""Formatting of counts, lists, quotations and numbers in the sentences that users read."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun: `1 row`, `1,200 rows`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 4, joiner: str = "and") -> str:
    """Join items as `a, b and c`, or as `a, b, c and 4 more`."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}"


def shortened(text: str, longest: int = 60) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def quoted(text: str) -> str:
    return f"“{shortened(text)}”" if text else "empty"


def chance(probability: float) -> str:
    """Word a probability no more exactly than it is known: `3 in 10`, `19 in 20`, `99 in 100`."""
    out_of = 10 if probability < 0.925 else 20 if probability < 0.98 else 100
    return f"{min(max(1, round(probability * out_of)), out_of - 1)} in {out_of}"


def figure(value: float) -> str:
    """Format a number for display: about six digits, with separators from 10,000 up."""
    if 1e5 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:,.6g}" if abs(value) >= 1e4 else f"{value + 0.0:.6g}"
