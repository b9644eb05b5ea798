"""The terms that could supply a piece of one example's result, found by enumeration.

Thousands are tried for each example, so the functions of formulas are mirrored here on Python
strings. The search checks what it finds with the real evaluator.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from workbench.table.formulas.formula import text_literal

_MAX_SEPARATORS = 8
_LONGEST_SLICE = 10
_DEAREST_TO_CUT_AGAIN = 2.35
# The parts that are tried, with their costs. The first and the last suit values of any length.
_PARTS = {1: 1.0, -1: 1.05, 2: 1.2, 3: 1.3, -2: 1.4, 4: 1.5, 5: 1.6}
_PATTERNS = {r"\d+": 1.3, r"\d+(?:\.\d+)?": 1.35, r"-?\d+(?:\.\d+)?": 1.4, r"(\d+)\D*$": 1.7}
# Cutting 12.0 at its point gives the right 12, but would make 19 of 19.2.
_CUT_IN_NUMBER = 2.0


class Term(NamedTuple):
    formula: str
    # Its result for the example.
    text: str
    # The simplest formula is the likeliest to hold for other rows.
    cost: float

    def within(self, function: str, text: str, cost: float, *arguments: str | int) -> "Term":
        written = (text_literal(a) if isinstance(a, str) else str(a) for a in arguments)
        return Term(f"{function}({', '.join([self.formula, *written])})", text, self.cost + cost)


@lru_cache(maxsize=128)
def terms_within(reference: str, value: str, result: str) -> dict[str, Term]:
    """Return the terms on a column's value that occur in the result, by their formulas."""
    whole, wanted = Term(reference, value, 1.0), result.lower()
    cuts = list(_cuts(whole))
    found = [whole, *cuts, *_slices(whole)]
    for cut in cuts:
        if cut.text and cut.cost <= _DEAREST_TO_CUT_AGAIN:
            found += _cuts(cut)
            found += (cut.within("left", cut.text[:n], 1 + n / 5, n) for n in (1, 2, 3))
            found.append(cut.within("right", cut.text[-2:], 1.5, 2))
    near = (term for term in found if term.text.strip().strip("0.").lower() in wanted)
    restyled = (each for term in near for each in _restyled(term))
    return {term.formula: term for term in restyled if term.text and term.text in result}


def _cuts(term: Term) -> Iterator[Term]:
    text = term.text
    separators = dict.fromkeys(re.findall(r"[\W_]", text) + re.findall(r"[\W_]{2,3}", text))
    has_decimal = bool(re.search(r"(?<![\d.])\d+\.\d+(?!\.?\d)", text))
    for separator in list(separators)[:_MAX_SEPARATORS]:
        pieces, risk = text.split(separator), _CUT_IN_NUMBER * (separator == "." and has_decimal)
        for number, cost in _PARTS.items():
            if abs(number) <= len(pieces):
                yield term.within(
                    "part", pieces[number - (number > 0)], cost + risk, separator, number
                )
        yield term.within("after", text.partition(separator)[2], 1.1 + risk, separator)
        yield term.within("before_last", text.rpartition(separator)[0], 1.1 + risk, separator)
    for pattern, cost in _PATTERNS.items():
        if match := re.search(pattern, text):
            risk = _CUT_IN_NUMBER * (has_decimal and "." not in pattern)
            yield term.within("extract", match[match.lastindex or 0], cost + risk, pattern)


def _slices(term: Term) -> Iterator[Term]:
    """Cut by position, which fits by chance more often than a cut at a separator does."""
    text = term.text
    for count in range(1, min(len(text), _LONGEST_SLICE) + 1):
        yield term.within("left", text[:count], 1.0 if count == 1 else 1.6, count)
        yield term.within("right", text[-count:], 1.7, count)
        yield term.within("left", text[:-count], 1.8, -count)
        yield (rest := term.within("right", text[count:], 1.8, -count))
        for length in range(2, min(len(rest.text), _LONGEST_SLICE) + 1):
            yield rest.within("left", rest.text[:length], 0.8, length)


def _restyled(term: Term) -> Iterator[Term]:
    """A term that changes nothing here is kept too, as another example may need it."""
    text = term.text
    yield term
    yield term.within("trim", text.strip(), 0.5)
    if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text):
        plain = repr(float(text)).removesuffix(".0")
        yield term.within("number", plain, 0.6).within("text", plain, 0)
    if text.isdecimal():
        for width in range(2, _LONGEST_SLICE + 1):
            yield term.within("pad", text.rjust(width, "0"), 0.6, width)
    else:
        yield term.within("upper", text.upper(), 0.5)
        yield term.within("lower", text.lower(), 0.5)
        yield term.within("title", text.title(), 0.55)
