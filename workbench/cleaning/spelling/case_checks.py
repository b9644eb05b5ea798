"""The checks for inconsistent letter case, and for yes and no spelt in several ways."""

from collections.abc import Iterator
from functools import partial
from string import ascii_uppercase

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.flagging import (
    Problem,
    example,
    has_shape,
    rows_filled,
    rows_holding,
    value_check,
)
from workbench.cleaning.spelling.case_variants import case_variants
from workbench.compute.column_kinds import holds_times, is_prose, verbatim_among, yes_and_no
from workbench.engine.finding import Confidence
from workbench.engine.fix import Fix, Replacing, Restating
from workbench.table.arrays import Array, Mask, among, matches, overlaid, same, texts, to_mask
from workbench.table.column import Column
from workbench.table.text import Case, composed, recased
from workbench.wording import quoted

# A column has a letter case of its own once this share of its rows keep to it.
STYLE_SHARE = 0.85
MIN_FOR_A_STYLE = 20
MAX_SYMBOLS = 40
# Case matters in genotypes, credit ratings, and units such as mW that a capital would scale.
_CASED_SYMBOLS = (*(c + c.lower() for c in ascii_uppercase), "Aaa", "Baa", "mW", "mJ", "mPa", "mHz")
# A symbol is one or two letters, or a short formula with a capital inside it.
_SYMBOL = r"^[A-Za-z]{1,2}\d{0,2}$|^[A-Z]?[a-z][A-Z][A-Za-z]{0,2}\d?$"
# In these units, case tells milli from mega, bit from byte, metre from molar, minute from month.
_CASED_UNIT = (
    r"(^|[\d /])(M[gmsblt]|Mmol|MPa|M(Hz|Wh|Bq|eV)|m(Hz|Wh|Pa|Bq|eV)|[mnpuµμ][MSWJVAN]"
    r"|[kKMGT][bB](ps|it)?)($|[ /])|\d ?[mM]$"
)
_NOT_A_SIZE_PREFIX = r"[A-Za-z]{5,}|[^mMbBsSpP]"
_EITHER = " Either may be the right one."
_YES_NO = (("yes", "no"), ("true", "false"), ("y", "n"), ("t", "f"), ("1", "0"))


@value_check("format")
def letter_case(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "text" or len(column.counts) < 2:
        return
    if is_prose(column) or holds_times(column) or yes_and_no(column) or _is_case_sensitive(column):
        return
    twins = case_variants(column)
    usual = twins.best
    odd = ~same(composed(column.distinct_tidy), usual)
    odd &= ~verbatim_among(column, odd)
    symbols = _may_be_other_symbols(column, odd, usual)
    # One row in the column's usual case is no evidence against many that agree on another.
    outvoted = odd & ~twins.no_worse & (column.counts > twins.rows)
    verdicts: list[tuple[Mask, Confidence, type[Fix], str]] = [
        (odd & ~symbols & twins.no_worse, "likely", Restating, ""),
        (odd & ~symbols & ~twins.no_worse & ~outvoted, "likely", Replacing, _EITHER),
        (outvoted & ~symbols, "possible", Replacing, _EITHER),
        (symbols, "possible", Replacing, " In a symbol this short, the case may be meant."),
    ]
    for marked, confidence, fix, doubt in verdicts:
        if marked.any():
            twin = quoted(usual[int((column.counts * marked).argmax())].as_py())
            reason = "Other rows have the same value in another case"
            reason += f": {twin} for {example(column, marked)}.{doubt}"
            yield Problem("format", confidence, "Mixed letter case", reason, marked, usual, fix)
    if rows_filled(column) >= MIN_FOR_A_STYLE:
        yield from _off_style(column, ~odd & ~column.distinct_missing)


def _may_be_other_symbols(column: Column, odd: Mask, usual: Array) -> Mask:
    """Mark the variants whose case may be meant: Co is cobalt and CO a gas, and mg is not Mg. Case
    errors in several symbols show that the writers do not mind it. Dropping all capitals is a plain
    error, except in a unit."""
    symbols = odd.copy()
    if not odd.any():
        return symbols
    own, twins = column.distinct_tidy.filter(odd), usual.filter(odd)
    short = matches(own, _SYMBOL) | matches(twins, _SYMBOL) | among(own, _CASED_SYMBOLS)
    dropped = to_mask(pc.utf8_is_lower(own)) & matches(twins, "^[A-Z]")
    is_careless = len(twins.filter(short).unique()) >= 3
    # Among codes of two capitals, as for states, Ny is taken for one of the codes.
    codes = usual.filter(~column.distinct_missing)[:MAX_SYMBOLS].unique()
    is_careless |= len(codes) >= 3 and bool(matches(codes, "^[A-Z]{2}$").all())
    symbols[odd] = short & ~dropped & (not is_careless) | _differ_in_a_unit(own, twins)
    return symbols


def _differ_in_a_unit(own: Array, twins: Array) -> Mask:
    """Mark the pairs with a unit symbol that differ in a letter whose case gives its size."""
    found = matches(own, _CASED_UNIT) | matches(twins, _CASED_UNIT)
    sides = (side.filter(found) for side in (own, twins))
    found[found] = ~same(*(pc.replace_substring_regex(s, _NOT_A_SIZE_PREFIX, "") for s in sides))
    return found


@value_check("format")
def yes_no_spellings(column: Column) -> Iterator[Problem]:
    if (answers := yes_and_no(column)) is None:
        return
    tidy, (yes, no) = column.distinct_tidy, answers
    folded = pc.ascii_lower(tidy)
    spelt = {word: same(folded, word) for pair in _YES_NO for word in pair}
    pair = max(_YES_NO, key=lambda pair: rows_holding(column, spelt[pair[0]] | spelt[pair[1]]))
    model = tidy[int((column.counts * (spelt[pair[0]] | spelt[pair[1]])).argmax())].as_py()
    case: Case = "upper" if model.isupper() else "lower" if model.islower() else "title"
    true, false = recased(texts(pair), case).to_pylist()
    usual = pc.if_else(yes, true, false)
    reason = f"Most rows answer with {quoted(true)} or {quoted(false)}."
    # A lone T among Y and N may be a third answer, as may an N among T and F.
    unsure = np.zeros(len(tidy), bool)
    for letters in (("y", "n"), ("t", "f")):
        if pair[0][0] != letters[0] and not all(spelt[letter].any() for letter in letters):
            unsure |= spelt[letters[0]] | spelt[letters[1]]
    problem = partial(Problem, "format", "likely", "Yes and no, spelt many ways", reason)
    odd = (yes | no) & ~same(tidy, usual)
    yield problem(odd & ~unsure, usual, Restating)
    yield problem(odd & unsure, usual, Replacing)


def _is_case_sensitive(column: Column) -> bool:
    """Whether the column holds keys such as `aZ3kQ9` or symbols such as `Aa`, where case counts."""
    tidy = column.distinct_tidy
    are_symbols = len(tidy) <= MAX_SYMBOLS and matches(tidy, r"^\S{0,4}$").all()
    if are_symbols and (among(tidy, _CASED_SYMBOLS) & (column.counts > 1)).any():
        return True
    return bool(matches(column.distinct[:200], r"^\w*[a-z\d][A-Z]\w*\d\w*$").mean() > 0.3)


def _off_style(column: Column, judged: Mask) -> Iterator[Problem]:
    capitals, small = (has_shape(column, letter) & judged for letter in "Aa")
    lettered = rows_holding(column, capitals | small)
    if lettered < max(MIN_FOR_A_STYLE, len(column.counts)) / 2:
        return

    # Codes have a case of their own, and shapes do not show that of an accented letter.
    plain_words = ~has_shape(column, r"[9[:^ascii:]]")

    def off(case: Case, style: Mask, odd: Mask) -> Iterator[Problem]:
        count = rows_holding(column, style)
        odd = odd & plain_words
        if not odd.any() or count < STYLE_SHARE * lettered or style.sum() < 10:
            return
        odd &= ~verbatim_among(column, odd)
        right = overlaid(column.distinct_tidy, odd, recased(column.distinct_tidy.filter(odd), case))
        reason = f"{count:,} of {lettered:,} rows are in {case} case, and this is not."
        yield Problem("format", "possible", f"Not in {case} case", reason, odd, right, Replacing)

    if rows_holding(column, capitals & ~small) >= STYLE_SHARE * lettered:
        # A single small letter is a wrong key sooner than a wrong case, which `spelling` judges.
        lone = has_shape(column, "^[^a]*a[^a]*$") & has_shape(column, "AA")
        yield from off("upper", capitals & ~small, small & ~lone)
    else:
        # Short words in capitals are acronyms.
        shouted = capitals & ~small & has_shape(column, "AAA AAA|A{7}")
        yield from off("title", capitals & small, small & ~capitals | shouted)
        yield from off("lower", small & ~capitals, shouted)
