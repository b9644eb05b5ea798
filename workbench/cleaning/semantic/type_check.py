"""The check for codes that are not of their column's semantic type."""

from collections.abc import Iterator

import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, rows_holding, value_check
from workbench.cleaning.semantic.codes import CodeType
from workbench.cleaning.semantic.semantic_types import semantic_type_of, valid_values
from workbench.cleaning.semantic.vocabulary import is_no_answer
from workbench.compute.chunking import map_in_batches
from workbench.compute.text_patterns import has_among
from workbench.engine.fix import Replacing
from workbench.table.arrays import NO_TEXT, overlaid, to_mask
from workbench.table.column import Column


@value_check("format")
def invalid_codes(column: Column) -> Iterator[Problem]:
    if not isinstance(kind := semantic_type_of(column), CodeType):
        return
    valid, text = valid_values(column), column.distinct_tidy
    yield from kind.doubts(column, valid)
    invalid = ~valid & ~column.distinct_missing
    invalid[invalid] = ~is_no_answer(text.filter(invalid))
    if not invalid.any():
        return
    others = f"{rows_holding(column, valid):,} other rows hold {kind.noun}"
    one = f"(?:{kind.pattern})"
    more = has_among(
        text, invalid, rf"^{one}(( ?[,;/|] ?| or | and | ){one}| ?\(\w| [A-Za-z]{{4}})"
    )
    reason = f"{others} and nothing else."
    yield Problem("format", "possible", f"More than {kind.noun}", reason, more)
    invalid &= ~more

    repairs = map_in_batches(kind.repaired, text.filter(invalid))
    repairs = overlaid(pc.if_else(False, text, NO_TEXT), invalid, repairs)
    mended, formed = to_mask(repairs.is_valid()), invalid.copy()
    formed[invalid] = kind.well_formed(text.filter(invalid))
    reason = f"{others}, and this would be one but for a slip."
    yield Problem("format", "likely", f"Mistyped {kind.title}", reason, mended, repairs, Replacing)
    reason = f"{others}. This looks like one, but {kind.failure}."
    yield Problem("format", "likely", f"Invalid {kind.title}", reason, formed & ~mended)
    reason = f"{others}, and this is none."
    yield Problem("format", "likely", f"Not {kind.noun}", reason, invalid & ~formed & ~mended)
