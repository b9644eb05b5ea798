"""Lessons from edits that one formula, or one value, explains."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
from rapidfuzz.distance import OSA

from workbench import progress
from workbench.cleaning.lessons import conditions
from workbench.cleaning.lessons.labels import Labels, Lesson, belief
from workbench.compute.row_conditions import RowCondition
from workbench.compute.synthesis.search import Examples
from workbench.engine.finding import Kind
from workbench.engine.hand_edit import HandEdit
from workbench.errors import WorkbenchError
from workbench.table.arrays import Mask, same
from workbench.table.column import Column
from workbench.table.formulas.formula import Formula
from workbench.table.table import Table
from workbench.transform.computed_values import SetValues

# Formulas are sought for the latest few edits, and in a few columns.
MAX_SEEDS, MAX_COLUMNS = 10, 4
# Only the largest groups of like edits in a column are followed up.
MAX_GROUPS = 5
# An intricate formula can be made to fit any two edits, so each edit pays for this much of it.
COST_PER_EDIT = 3.0
# Someone who mends one column may not have looked at the next, if its fault is plain to see.
WEIGHT_OF_OVERLOOKED = 0.25
# Shares of a column.
RARE, FEW, EVEN = 0.02, 0.25, 0.5
# However often "yes" was corrected to "no", the others may be right, so this never gets likely.
MAX_HITS_ON_ORDINARY_VALUE = 3


def rewrites(labels: Labels) -> Iterator[Lesson]:
    name = labels.column.name
    steps = [(SetValues.model_construct(column=name, value=v), g) for v, g in _same_value(labels)]
    steps += (
        (SetValues(column=name, to="formula", formula=f), g) for f, g in _same_formula(labels)
    )
    for step, group in sorted(steps, key=lambda pair: -len(pair[1]))[:MAX_GROUPS]:
        progress.report()
        with suppress(WorkbenchError):
            if lesson := _lesson(labels, step, group):
                yield lesson


def _same_value(labels: Labels) -> Iterator[tuple[str, list[int]]]:
    """Group the edits, by place, that wrote one value over another, or over several others."""
    groups: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for place, edit in enumerate(labels.edits):
        groups[edit.before, edit.after].append(place)
        groups[None, edit.after].append(place)
    for (before, after), group in groups.items():
        if (len({labels.edits[n].before for n in group}) > 2) if before is None else len(group) > 1:
            yield after, group


def _same_formula(labels: Labels) -> Iterator[tuple[str, list[int]]]:
    """Group the edits that share a formula, by growing a group from each of the latest."""
    edits = labels.edits
    table = labels.trial.select(np.arange(len(edits)))
    examples = Examples(table, [edit.after for edit in edits], MAX_COLUMNS, labels.column.name)
    left = [place for place, edit in enumerate(edits) if edit.after][::-1]
    for seed in left[:MAX_SEEDS]:
        if seed not in left:
            continue
        group, formula, paid = [seed], "", 2 * COST_PER_EDIT
        others = (
            n for n in left if n not in group and (formula or edits[n].after != edits[seed].after)
        )
        for other in islice(others, MAX_SEEDS):
            progress.report()
            if term := examples.formula_for([other, *group]):
                fitted = np.flatnonzero(examples.fitted_by(term.formula)).tolist()
                gained = len(fitted) - len(group)
                if term.cost <= paid + COST_PER_EDIT * gained:
                    group, formula, paid = fitted, term.formula, term.cost
        left = [place for place in left if place not in group]
        if formula:
            yield formula, group


def _lesson(labels: Labels, step: SetValues, group: list[int]) -> Lesson | None:
    edits, trial = [labels.edits[place] for place in group], labels.trial
    wrong = np.isin(np.arange(len(trial)), group)
    results, passed, sample = labels.marks("after"), labels.marks("passed"), labels.marks("sample")
    refuted = (labels.marks("before") & ~wrong) | labels.marks("genuine")
    needed, possible = _conditions(labels, step, wrong)
    offered = conditions.answered(possible, labels, wrong)
    step = step.changed(where=tuple(conditions.answered(needed, labels, wrong)))
    reach, repeats = _reach(step, labels)
    # The results stand for right cells, so they weigh little if the column has few like them.
    weight_of_result = _share_already_right(labels, reach, sample) / EVEN
    right = refuted + weight_of_result * results + WEIGHT_OF_OVERLOOKED * passed
    # A formula that leaves right values alone has singled out the wrong ones already.
    is_choosy = not repeats and step.column in Formula(step.formula or "0").columns
    chosen = list(
        conditions.narrowest(offered, reach, right, labels, 0 if is_choosy else len(group))
    )
    step = step.changed(where=(*chosen, *step.where))
    if step.to == "value" and not step.where:
        return None
    reach, repeats = _reach(step, labels)
    # Nothing shows whether a swap has already run on the rest, so edits that a step has overtaken
    # no longer speak for one.
    if (hits := sum(not (repeats and edit.is_overtaken) for edit in edits)) < 2:
        return None
    elsewhere = [offered[each] for each in chosen if step.column not in each.reads()]
    share = float(reach[sample].sum() / max(1, sample.sum()))
    is_telling = not (repeats or elsewhere) and _is_telling(labels.column, step, edits, share)
    misses = (reach & refuted).sum() + (reach & passed).sum() * (
        WEIGHT_OF_OVERLOOKED if is_telling else 1
    )
    if step.formula and edits[0].before:
        # Where two columns disagree, the fault may as well be in the other.
        misses += sum(map(labels.edits_in_other, Formula(step.formula).columns))
    if not (step.formula or is_telling):
        hits = min(hits, MAX_HITS_ON_ORDINARY_VALUE)
    already_right = _share_already_right(labels, reach, np.logical_and.reduce([sample, *elsewhere]))
    probability = belief(hits, float(misses), len(labels.edits), is_telling) * (1 - already_right)
    if step.formula and _are_slips(edits):
        # Mending single characters says nothing for cells that the formula would change outright.
        probability *= _share_of_slight_changes(step, trial, reach & sample)
    kind: Kind = "format" if edits[0].after else "gap"
    return Lesson(step, kind, edits, probability, overrules=is_telling)


def _conditions(
    labels: Labels, step: SetValues, wrong: Mask
) -> tuple[list[RowCondition], list[RowCondition]]:
    """Return the conditions that the step needs in any case, and those that it might need."""
    name, column, rows = step.column, labels.trial[step.column], np.flatnonzero(wrong)
    before, after = (column.text_at(at).to_pylist() for at in (rows, rows + len(labels.edits)))
    others = list(conditions.on_other_columns(labels, wrong))
    if len(set(before)) == 1:
        return [conditions.holding(name, before[0])], others
    needed, possible = (
        conditions.on_dates(labels, step.formula, after) if step.formula else ([], [])
    )
    if column.meaning.type == "number":
        possible += conditions.on_size(
            name, column.numbers[rows], column.numbers[rows + len(labels.edits)]
        )
    possible += conditions.on_text(name, before)
    return needed, possible + (others if step.formula else [])


def _reach(step: SetValues, labels: Labels) -> tuple[Mask, bool]:
    """Mark the trial's rows that the step changes, and say if it changes its own results again."""
    once, reach = _tried(step, labels.trial)
    again = _tried(step, once)[1]
    return reach, bool((reach & labels.marks("after")).any() or again.sum() > 0.1 * reach.sum())


def _tried(step: SetValues, table: Table) -> tuple[Table, Mask]:
    """Return the table after the step, and mark the rows that it changed."""
    rows, after = np.arange(len(table)), step.apply(table, {})
    return after, ~same(table[step.column].text_at(rows), after[step.column].text_at(rows))


def _is_telling(column: Column, step: SetValues, edits: list[HandEdit], share: float) -> bool:
    """Whether the old values look wrong by themselves. `share` of the column is like them."""
    old, new = edits[0].before, edits[0].after
    is_one_value = all(edit.before == old for edit in edits)
    if step.formula:
        is_own = step.column in Formula(step.formula).columns
        return not _are_slips(edits) and (is_own or is_one_value or share < FEW)
    if not is_one_value:
        return not new and share < FEW
    is_word = old.strip() and column.meaning.type == "text"
    is_variant = OSA.normalized_similarity(old.lower(), new.lower()) >= 0.8
    return not new or bool(is_word and (is_variant or share < RARE))


def _are_slips(edits: list[HandEdit]) -> bool:
    """Whether each edit mends one character, and that is not always the same sign or digit."""
    if any(OSA.distance(edit.before, edit.after, score_cutoff=1) > 1 for edit in edits):
        return False
    counts = ((Counter(edit.before), Counter(edit.after)) for edit in edits)
    changes = {"".join((old - new) + (new - old)) for old, new in counts}
    return len(changes) > 1 or changes.pop().isalpha()


def _share_of_slight_changes(step: SetValues, table: Table, changed: Mask) -> float:
    rows = np.flatnonzero(changed)
    old, new = (t[step.column].text_at(rows).to_pylist() for t in (table, step.apply(table, {})))
    return (sum(OSA.distance(*pair) <= 2 for pair in zip(old, new, strict=True)) + 1) / (
        len(rows) + 1
    )


def _share_already_right(labels: Labels, reach: Mask, alike: Mask) -> float:
    """Estimate the share of the cells in reach that are right, though they look like wrong ones.

    The edits' results show what right cells are like. If half of the results are out of reach, and
    ten of the `alike` cells resemble those, then about ten more right ones are within it.
    """
    results, column = labels.marks("after"), labels.trial[labels.column.name]
    inside, outside = results & reach, results & ~reach
    if not inside.any():
        return 0.0
    if not outside.any():
        return EVEN
    shapes = column.shapes.codes[column.codes]
    resembling = (alike & ~reach & np.isin(shapes, shapes[outside])).sum() + 1
    right = resembling * inside.sum() / outside.sum()
    return float(min(EVEN, right / max(1, (alike & reach).sum())))
