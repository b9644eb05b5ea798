import datetime as dt

import pytest

from tests.support import table_of
from workbench.table.typed import to_pandas, typed


def converted(cells, **meaning):
    column = table_of(x=cells)["x"].with_meaning(**meaning)
    result = typed(column)
    return result.distinct.take(column.codes).to_pylist(), result.kept_as_text


@pytest.mark.parametrize(
    ("cells", "meaning", "values"),
    [
        ("1||-3", {"type": "number"}, [1, None, -3]),
        ("1.234,5|2", {"type": "number", "decimal": ","}, [1234.5, 2]),
        ("0.30000000000000004|1", {"type": "number"}, [0.1 + 0.2, 1]),
        ("-999|1", {"type": "number", "missing": ("-999",)}, [None, 1]),
        ("04/07/2031", {"type": "date", "date_order": "dmy"}, [dt.date(2031, 7, 4)]),
        ("2031-07-04 09:30", {"type": "date"}, [dt.datetime(2031, 7, 4, 9, 30)]),
    ],
)
def test_values_get_their_real_type(cells, meaning, values):
    assert converted(cells, **meaning) == (values, "")


@pytest.mark.parametrize(
    ("cells", "meaning", "reason"),
    [
        ("1|about 2", {"type": "number"}, "will not convert"),
        ("1|007", {"type": "number"}, "will not convert"),
        ("0.5|9100000000000000011", {"type": "number"}, "lose digits"),
        ("0.5|0.12345678901234567891", {"type": "number"}, "lose digits"),
        ("1,234|2,500", {"type": "number", "decimal": None}, "decimal marks"),
        ("04/07/2031", {"type": "date", "date_order": None}, "day order"),
        ("24/07/45", {"type": "date", "date_order": "dmy"}, "century"),
        ("2031-07-04T09:30:00.123456789", {"type": "date"}, "lose digits"),
        ("2031-07-04T09:30Z|2031-07-04T09:30", {"type": "date"}, "have an offset"),
    ],
)
def test_nothing_is_blanked_or_guessed(cells, meaning, reason):
    values, kept_as_text = converted(cells, **meaning)
    assert values == cells.split("|")
    assert reason in kept_as_text


def test_whole_numbers_beside_a_gap_stay_whole():
    assert str(to_pandas(table_of(x="1||3")).x.dtype) == "Int64"
