"""Explaining results as terms and fixed text joined together.

This is a shortest path through all the results at once, as in FlashFill (Gulwani, 2011).
"""

import heapq
import itertools
import math
import re
from functools import lru_cache

from workbench import progress
from workbench.compute.synthesis.terms import Term, terms_within
from workbench.table.formulas.formula import text_literal

# Longer values are not taken apart.
LONGEST_TO_CUT = 200
_MAX_STATES = 1_000
_ADJACENT_FIELDS = re.compile(
    r'format_date\(([^"]+), "([^"]+)"\)(?: \+ "([^\w"]+)")? \+ format_date\(\1, "([^"]+)"\)'
)

# A text for each example.
Texts = tuple[str, ...]
Sources = tuple[tuple[Term, Texts], ...]


@lru_cache(maxsize=2048)
def by_joining(columns: Sources, ready: Sources, results: Texts) -> Term | None:
    """Join pieces of the `columns`, and whole terms that are `ready`, to give the results."""
    if max(map(len, results)) > LONGEST_TO_CUT:
        return None
    terms = {pieces: term for term, pieces in reversed(ready) if all(pieces)}
    for column, values in columns:
        for pieces, (cost, formula) in _shared_terms(column.formula, values, results).items():
            if pieces not in terms or column.cost + cost < terms[pieces].cost:
                terms[pieces] = Term(formula, "", column.cost + cost)
    if not (path := _shortest_path(results, terms)):
        return None
    formula, merged = _written(path), 1
    while merged:
        formula, merged = _ADJACENT_FIELDS.subn(r'format_date(\1, "\2\3\4")', formula)
    return Term(formula, "", sum(term.cost for term in path))


def _shared_terms(reference: str, values: Texts, results: Texts) -> dict[Texts, tuple[float, str]]:
    """Return the cheapest term for each combination of pieces, one from each result."""
    each: list[dict[str, Term]] = []
    shared: list[str] = []
    for value, result in zip(values, results, strict=True):
        progress.report()
        terms = terms_within(reference, value, result) if len(value) <= LONGEST_TO_CUT else {}
        each.append(terms)
        if not (shared := [formula for formula in shared or terms if formula in terms]):
            return {}
    cheapest: dict[Texts, tuple[float, str]] = {}
    for formula in shared:
        _, pieces, costs = zip(*[terms[formula] for terms in each], strict=True)
        if pieces not in cheapest or max(costs) < cheapest[pieces][0]:
            cheapest[pieces] = max(costs), formula
    return cheapest


def _shortest_path(results: Texts, terms: dict[Texts, Term]) -> list[Term]:
    """Run Dijkstra's search over how much of each result is written. Fixed text has no formula."""
    end, order = tuple(map(len, results)), itertools.count()
    queue: list[tuple[float, int, tuple[int, ...], list[Term]]] = [(0, 0, (0,) * len(results), [])]
    best: dict[tuple[int, ...], float] = {}
    while queue and len(best) < _MAX_STATES:
        cost, _, places, path = heapq.heappop(queue)
        if places == end:
            return path
        if best.get(places, math.inf) <= cost:
            continue
        progress.report()
        best[places] = cost
        moves = list(terms.items())
        if character := results[0][places[0] : places[0] + 1]:
            # Signs are nearly always fixed text, but letters and digits are likelier to be copied.
            is_shown_fixed = len(results) > 1 and character.isalpha()
            price = 0.1 if not character.isalnum() else 1.2 if is_shown_fixed else 2.6
            moves.append(((character,) * len(results), Term("", character, price)))
        for pieces, term in moves:
            if all(map(str.startswith, results, pieces, places)):
                reached = tuple(at + len(piece) for at, piece in zip(places, pieces, strict=True))
                heapq.heappush(queue, (cost + term.cost, next(order), reached, [*path, term]))
    return []


def _written(path: list[Term]) -> str:
    pieces: list[str] = []
    for is_fixed, run in itertools.groupby(path, lambda term: not term.formula):
        if is_fixed:
            pieces.append(text_literal("".join(term.text for term in run)))
        else:
            pieces += (term.formula for term in run)
    return " + ".join(pieces)
