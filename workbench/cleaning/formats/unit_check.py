"""The checks for mixed units and currencies, and for units that are spelt in several ways."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from workbench.cleaning.flagging import Problem, example, rows_holding, value_check
from workbench.cleaning.formats.convert_units import ConvertUnits
from workbench.cleaning.formats.number_notation import ambiguous_notation
from workbench.cleaning.formats.standardise_numbers import StandardiseNumbers
from workbench.cleaning.formats.unit_survey import UnitSpelling, UnitSurvey, survey_units
from workbench.compute.distribution import Distribution
from workbench.compute.lexicon import word_frequencies
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import Mask, texts
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.numbers import in_convention
from workbench.table.units import (
    FEET_AND_INCHES,
    FRACTION,
    PERCENT,
    Unit,
    is_same_unit,
    known_unit,
    unit_in_name,
    unit_of,
)
from workbench.wording import counted, listed, quoted

# Below this share for the commonest spelling, no cell is more right than another.
USUAL_SHARE = 2 / 3
# If a smaller share of the numbers than this has a unit, the rest need not be in that unit.
MIN_SHARE_WITH_UNIT = 1 / 4


def _survey(column: Column) -> UnitSurvey | None:
    if column.meaning.type != "number" or column.is_plain_numbers or not column.meaning.decimal:
        return None
    return survey_units(column)


@value_check("format")
def misspelt_units(column: Column) -> Iterator[Problem]:
    if (survey := _survey(column)) and survey.misspelt:
        reason = f"The other rows are in {quoted(column.meaning.unit)}, and this is nearly that."
        right = in_convention(column.number_parts.plain, column.meaning)
        problem = partial(Problem, "format", "likely", "Misspelt unit", reason)
        typos = [s for s in survey.misspelt if _is_typo(s.text, column.meaning.unit)]
        clear = survey.written(typos) & ~ambiguous_notation(column)
        yield problem(clear, right, Restating)
        others = survey.written(survey.misspelt) & ~clear
        yield problem(others, right, Replacing)


def _is_typo(written: str, unit: str) -> bool:
    """Whether the text is one edit from the unit, has the same initial, and is no word itself."""
    is_near = unit.isalpha() and written[0] == unit[0] and OSA.distance(written, unit) == 1
    return is_near and not word_frequencies(texts([written.lower()])).anywhere[0]


@value_check("format")
def mixed_units(column: Column) -> Iterator[Problem]:
    if (survey := _survey(column)) is None:
        return
    if survey.other_currencies:
        signs = listed(s.text for s in (survey.main[0], *survey.other_currencies))
        reason = f"Amounts in {signs} cannot be added or compared without exchange rates."
        foreign = survey.written(survey.other_currencies)
        yield Problem("format", "likely", "Mixed currencies", reason, foreign)
    elif survey.main:
        yield from _different_units(column, survey)
    elif _endings_differ(column, survey):
        step = StandardiseNumbers(columns=(column.name,))
        plain = step.rewrite(column)
        doubtful = ambiguous_notation(column)
        fix = Replacing if doubtful[survey.abbreviated].any() else Restating
        # The step would also rewrite these, and drop the sign of a lone $5.
        parts = column.number_parts
        spared = (
            doubtful | parts.abbreviated | parts.is_number & ~parts.is_bare
        ) & ~survey.abbreviated
        yield _abbreviations(column, survey)(
            survey.abbreviated, plain, fix if spared.any() else fix(step)
        )


def _abbreviations(column: Column, survey: UnitSurvey) -> partial[Problem]:
    reason = f"Other programs read {example(column, survey.abbreviated)} as text, not as a number."
    return partial(Problem, "format", "likely", "Abbreviated numbers", reason)


def _endings_differ(column: Column, survey: UnitSurvey) -> bool:
    """Whether only some numbers are abbreviated. A K in every cell is the column's style."""
    if not survey.abbreviated.any():
        return False
    numbers = column.distinct_tidy.filter(survey.accounted_for)
    return len(pc.replace_substring_regex(numbers, r"^.*\d", "").unique()) > 1


def _different_units(column: Column, survey: UnitSurvey) -> Iterator[Problem]:
    usual, bare_rows = survey.main[0], rows_holding(column, survey.bare)
    with_unit = survey.written(survey.main)
    # Zero needs no unit, and 1 night agrees with 2 nights.
    needless = survey.bare & (column.number_parts.values == 0)
    plurals = [s for s in survey.main if s.text.removesuffix("s") == usual.text.removesuffix("s")]
    single = survey.written(plurals) & (column.number_parts.values == 1)
    alike = survey.written([usual]) | single | needless
    if bare_rows > usual.rows:
        alike = survey.bare
    everything = with_unit | survey.bare
    abbreviated = survey.abbreviated & _endings_differ(column, survey)
    odd = everything & ~alike
    if not (odd | abbreviated).any():
        return
    title, reason = _described(column, survey)
    problem = partial(Problem, "format", "likely", title, reason)
    if _may_be_labels(column, survey):
        reason += " The letter may be a unit, or part of a size or a code."
        problem = partial(Problem, "format", "possible", "Letter after some numbers", reason)
    elif not odd.any():
        problem = _abbreviations(column, survey)
    if rows_holding(column, alike) < USUAL_SHARE * rows_holding(column, everything):
        odd = with_unit
    if (step := _conversion(column, survey)) is None:
        yield problem(odd)
        return
    plain = step.rewrite(column)
    odd = (odd | abbreviated) & np.asarray(plain.is_valid())
    fix = Restating if _is_exact(column, survey, step) else Replacing
    yield problem(odd, plain, fix(step))


def _is_exact(column: Column, survey: UnitSurvey, step: ConvertUnits) -> bool:
    """Whether the conversion drops no words, and rests on no guess at a number or its unit."""
    spelt = {spelling.text for spelling in survey.main}
    m_may_be_miles = "m" in spelt and any(s.unit.tag == "mi" for s in survey.main)
    if step.drop_remarks or m_may_be_miles or ambiguous_notation(column).any():
        return False
    bare, unit = _sizes(column, survey.bare), unit_of(str(step.assume))
    if not bare.size:
        return True
    share = sum(spelling.rows for spelling in survey.main) / rows_holding(
        column, survey.accounted_for
    )
    if _is_named(column, survey.in_unit(unit), unit):
        if share < 1 / 2 and unit != PERCENT:
            return True
    elif len(survey.in_unit(unit)) < len(survey.main) or share < MIN_SHARE_WITH_UNIT:
        return False
    if unit.is_money:
        return share >= 1 / 2
    marked = _sizes(column, survey.written(survey.in_unit(unit)))
    if not marked.size or (unit == PERCENT and bare.minimum < 1 <= marked.at_share(0.1)):
        return False
    # The side with fewer numbers must lie among the other's.
    few, many = sorted((bare, marked), key=lambda sizes: sizes.size)
    return bool(few.minimum >= many.minimum / 1.5 and few.maximum <= many.maximum * 1.5)


def _is_named(column: Column, spellings: list[UnitSpelling], unit: Unit) -> bool:
    named = unit_in_name(name_words(column.name))
    signs = (s.text for s in spellings if not s.text.isalpha())
    return bool(named and is_same_unit(named, unit)) or any(sign in column.name for sign in signs)


def _may_be_labels(column: Column, survey: UnitSurvey) -> bool:
    """Whether the letter may be part of a label: beside a plain 10, 10W may be a wide shoe. It
    means watts only if a cell spells out such a unit, or the column's name has one."""
    letters = all(len(spelling.text) == 1 and spelling.text.isalpha() for spelling in survey.main)
    named = unit_in_name(name_words(column.name))
    is_named = named is not None and named.dimension == survey.main[0].unit.dimension
    return letters and not is_named and bool(column.number_parts.values[survey.bare].any())


def _described(column: Column, survey: UnitSurvey) -> tuple[str, str]:
    ways = [
        (s.rows, quoted(s.text.replace(FEET_AND_INCHES, "feet and inches"))) for s in survey.main
    ]
    ways += [(rows_holding(column, survey.bare), "no unit")] * bool(survey.bare.any())
    (most, first), *others = sorted(ways, reverse=True)
    rest = listed((f"{rows:,} with {way}" for rows, way in others), most=3)
    reason = f"{counted(most, 'row has', 'rows have')} {first}, against {rest}"
    if any(spelling.has_remark for spelling in survey.main):
        reason += "; the fix also drops the words after the unit"
    if len(survey.in_unit(survey.main[0].unit)) < len(survey.main):
        return "Mixed units", f"{reason}."
    return "Unit in some cells only" if survey.bare.any() else "Unit spelt many ways", f"{reason}."


def _conversion(column: Column, survey: UnitSurvey) -> ConvertUnits | None:
    """Make the step that converts to one unit, or None if that of the bare numbers is unknown."""
    usual = max(survey.main, key=lambda s: sum(t.rows for t in survey.in_unit(s.unit))).unit
    mostly_bare = not column.meaning.unit
    bare = _unit_of_bare_numbers(column, survey, usual)
    if bare is None:
        return None
    target = bare if mostly_bare else usual
    return ConvertUnits(
        columns=(column.name,),
        unit=_spelt(target, survey),
        assume=_spelt(bare, survey),
        drop_remarks=any(spelling.has_remark for spelling in survey.main),
        # A stray $ or % does not say enough about the other rows to name the column by.
        rename=not (mostly_bare and (target.is_money or target in (PERCENT, FRACTION))),
    )


def _spelt(unit: Unit, survey: UnitSurvey) -> str:
    return unit.tag if known_unit(unit.tag) else survey.in_unit(unit)[0].text


def _unit_of_bare_numbers(column: Column, survey: UnitSurvey, usual: Unit) -> Unit | None:
    """Take the unit from the column's name, or else the one that makes their sizes fit the rest."""
    named = unit_in_name(name_words(column.name))
    if named and named.dimension == usual.dimension and named != PERCENT:
        return named
    # In dose_mg, one 5 ml says nothing of the bare numbers. In price_per_kg, $5 does.
    is_rate = "per" in name_words(column.name) or (
        usual.is_money and not (named and named.is_money)
    )
    if named and named.dimension != usual.dimension and not (column.meaning.unit or is_rate):
        return None
    # Among ages, only an infant's is given a unit, and it is not that of the rest.
    is_age = "age" in name_words(column.name) and not column.meaning.unit
    if is_age and not usual.tag.startswith("y"):
        return None
    bare = _sizes(column, survey.bare)
    marked = _sizes(column, survey.written(survey.in_unit(usual)))
    if not bare.size or not marked.size or usual.is_money or not known_unit(usual.tag):
        return usual

    def as_if_in(unit: Unit) -> float:
        base = marked.median * float(usual.factor) + float(usual.offset)
        return (base - float(unit.offset)) / float(unit.factor)

    def distance(unit: Unit) -> float:
        return float(abs(np.log(max(as_if_in(unit), 1e-300) / bare.median)))

    fractions = [FRACTION] if usual == PERCENT and bare.at_share(0.9) <= 1 else []
    best = min([usual, *(s.unit for s in survey.main), *fractions], key=distance)
    overlaps = bare.minimum <= as_if_in(best) <= bare.maximum
    overlaps |= best == usual and marked.minimum <= bare.median <= marked.maximum
    return best if overlaps or distance(best) < np.log(1.6) or usual == PERCENT else None


def _sizes(column: Column, distinct: Mask) -> Distribution:
    sizes = np.abs(column.number_parts.values[distinct])
    return Distribution.of_counts(sizes, column.counts[distinct] * (sizes > 0))
