"""Rules, summaries and conditions name columns, so they follow a column to its new name."""

import math
from collections.abc import Sequence
from dataclasses import replace

from workbench.compute.distribution import Distribution
from workbench.engine.column_names import with_new_names
from workbench.engine.rule import Rule
from workbench.history.revision import Summary
from workbench.table.column import Column
from workbench.table.formulas.formula import with_columns_renamed
from workbench.table.table import Table


def following_rules(rules: Sequence[Rule], before: Table, after: Table) -> tuple[Rule, ...]:
    names = _new_names(before, after) if rules else {}
    return tuple(rule.renamed(names) if names.keys() & rule.reads() else rule for rule in rules)


def following_summaries(
    summaries: Sequence[Summary], before: Table, after: Table
) -> tuple[Summary, ...]:
    """A summary has no limits in it, so it follows a column to another scale too."""
    pairs = ((before.by_id.get(column.id), column) for column in after.columns if summaries)
    names = {old.name: new.name for old, new in pairs if old and old.name != new.name}
    return tuple(replace(s, step=with_new_names(s.step, names)) if names else s for s in summaries)


def with_following_conditions(before: Table, after: Table) -> Table:
    conditional = [column for column in after.columns if column.meaning.not_applicable]
    if not conditional or not (names := _new_names(before, after)):
        return after
    return after.replacing(
        *(
            column.with_meaning(
                not_applicable=with_columns_renamed(column.meaning.not_applicable, names)
            )
            for column in conditional
        )
    )


def _new_names(before: Table, after: Table) -> dict[str, str]:
    pairs = ((before.by_id.get(column.id), column) for column in after.columns)
    return {
        old.name: new.name
        for old, new in pairs
        if old and old.name != new.name and _on_one_scale(old, new)
    }


def _on_one_scale(old: Column, new: Column) -> bool:
    """Whether the values keep their scale: a limit for `mass` in pounds is not for `mass_kg`."""
    if old.cells is new.cells or old.meaning.type != "number":
        return True
    was, now = Distribution.of(old), Distribution.of(new)
    return bool(was.size and now.size) and math.isclose(was.median, now.median, rel_tol=0.05)
