from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import table_of
from workbench.errors import WorkbenchError
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula, column_reference
from workbench.table.formulas.functions import FUNCTIONS

TABLE = table_of(
    x="4|-2.5|",
    mass="70 kg|1,200 kg|N/A",
    name="Ana|bo b|",
    born="2000-02-29|1990-12-31|",
    member="Yes|no|",
    vague="04/07/2031|05/08/2031|",
    **{"unit price": "1.1|0.1|"},
)


def values(text, table=TABLE):
    return evaluate(Formula(text), table).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + x * 2 ^ 2", [17, -9]),
        ("x % 3", [1, 0.5]),
        ("x ^ 0", [1, 1]),
        ("mass / 10", [7, 120]),
        ("`unit price` * 3", [3.3, 0.3]),
        ("`unit price` + 1000 - 1000", [1.1, 0.1]),
        ("floor((`unit price` + 0.2) / 0.1)", [13, 3]),
        ("x / 3 * 2 = 2 * x / 3", [True, True]),
        ("round(x)", [4, -3]),
        ("round(mass, -2)", [100, 1200]),
        ("min(x, 0)", [0, -2.5]),
        ("max(x, 0)", [4, 0]),
        ("near(`unit price`, 1, 0.1)", [True, False]),
        ("0 < x <= 4", [True, False]),
        ("x <> 4 AND NOT x > 0", [False, True]),
        ("x in [4, 5]", [True, False]),
        ('name not in ("Ana", "Eva")', [False, True]),
        ("name = “Ana”", [True, False]),
        ('"up" if x > 0 else "down"', ["up", "down"]),
        ('upper(name) + "#" + text(x)', ["ANA#4", "BO B#-2.5"]),
        (r'matches(name, "\pL+")', [True, False]),
        ("member", ["Yes", "no"]),
        ("member = true", [True, False]),
        ("not member", [False, True]),
        ('born > "1995-01-01"', [True, False]),
        ('born in ["31 Dec 1990"]', [False, True]),
        ("year(1 + born) * 100 + month(born + 1)", [200003, 199101]),
        ('"2001-01-01" - born', [307, 3654]),
        ('years_between(born, "2021-02-28")', [20, 30]),
        ("weekday(born)", [2, 1]),
    ],
)
def test_known_answers_and_a_gap_is_unknown(text, expected):
    assert values(text) == [*expected, None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x > 0 or true", [True, True, True]),
        ("x > 0 and false", [False, False, False]),
        ("0 if is_missing(mass) else mass", [70, 1200, 0]),
        ("1 / (x - 4)", [None, 1 / -6.5, None]),
        ("sqrt(x)", [2, None, None]),
        ("9 ^ 9 ^ 9 ^ 9", [None] * 3),
        ("born + 1e12", [None] * 3),
        ("100000000000001 = 100000000000000", [False] * 3),
    ],
)
def test_what_is_known_despite_a_gap_and_what_has_no_value(text, expected):
    assert values(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "incomplete"),
        ("unit price > 1", "backticks"),
        ("x # 2 > 1", "backticks"),
        ("born > 2031-07-04", "quotes"),
        ("nmae", "Did you mean “name”"),
        ("x > 1,000", "Write numbers as"),
        ("name * 2", "needs a number where it has “name”"),
        ('name != ""', "is_missing"),
        ('"A" in name', "contains"),
        ("round()", r"round\(x, digits\)"),
        ("contains(name, name)", "Write contains as"),
        ('matches(name, "a)|(b")', "cannot be used"),
        ('born > "04/07/2031"', "not a clear date"),
        ("year(vague)", "day order"),
        ('__import__("os")', "no function named"),
        ("name.__class__", "may hold only"),
        ("name[0]", "may hold only"),
        ("(abs)(x)", "may hold only"),
        ("[x for x in name]", "misspelt"),
        ("lambda: 1", "misspelt"),
        ("-" * 500 + "x", "nest at most"),
        ("(" * 900 + "x" + ")" * 900, "misspelt"),
        ("x+" * 2000, "at most 2,000"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_are_named_and_nothing_else_runs(text, message):
    with pytest.raises(WorkbenchError, match=message):
        values(text)


MONEY = st.decimals(-(10**6), 10**6, places=3)


@given(MONEY, MONEY)
def test_sums_and_rounding_agree_with_decimal_arithmetic(a, b):
    table = table_of(a=[a, "0.25"], b=[b, "0.25"])
    assert values("a - b", table)[0] == float(a - b)
    cents = (a + b).quantize(Decimal("0.01"), "ROUND_HALF_UP")
    assert values("round(a + b, 2)", table)[0] == float(cents)


@given(st.text(min_size=1) | st.sampled_from(["in", "True", "abs", "c1", "नाम", "a`b", "x²"]))
def test_any_column_can_be_named(name):
    assert Formula(f"{column_reference(name)} > 1").columns == [name]


ATOMS = st.sampled_from(
    ["x", "name", "born", "member", "2", "1e999", '"a"', '"2031-07-04"', "true"]
)
SHAPES = [f"({{}} {sign} {{}})" for sign in ("+", "-", "/", "%", "^", "<", "=", "and", "in")]
SHAPES += ["({} in [{}])", "({0} if {1} else {1})", "-{}"]
SHAPES += [
    f"{f.name}({', '.join(['{0}', '{1}', '{1}'][: len(f.takes)])})" for f in FUNCTIONS.values()
]
FORMULAS = st.recursive(
    ATOMS, lambda part: st.builds(str.format, st.sampled_from(SHAPES), part, part), max_leaves=5
)


@settings(max_examples=400)
@given(FORMULAS | st.text())
def test_any_formula_gives_a_value_per_row_or_a_clear_error(text):
    with suppress(WorkbenchError):
        assert len(values(text)) == len(TABLE)
