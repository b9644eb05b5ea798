import pytest

from tests.support import table_of


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("1,5|2,25|3", {"type": "number", "decimal": ","}),
        ("72 kg|81 kg|176 lb", {"type": "number", "suffix": " kg"}),
        ("€1.2M|€300K|€500", {"type": "number", "prefix": "€", "suffix": ""}),
        ("290K|300K|310K", {"type": "number", "suffix": "K"}),
        ([f"{n} patients" for n in range(9)], {"type": "number", "suffix": " patients"}),
        (
            [
                "3 left",
                *(f"{n} kg" for n in range(1, 2000)),
                *(f"2 {a}{b}ix" for a in "bcdfghjpqrvw" for b in "aeiouylrnm"),
            ],
            {"type": "number", "suffix": " kg"},
        ),
        ("007|012|130", {"type": "text"}),
        ("1br|2br|3br|studio", {"type": "text"}),
        ("12 Mill Lane|3 High Street", {"type": "text"}),
        ([f"{'C' * (n % 12 == 0)}{5300 + n}" for n in range(80)], {"type": "text"}),
        ("19/07/2031|04/07/2031", {"type": "date", "date_order": "dmy"}),
        ("7/19/2031|4/7/2031", {"date_order": "mdy", "date_format": "M/D/YYYY"}),
        ("03/07/2031|04/07/2031", {"type": "date", "date_order": None}),
        ("4|NA|-|7", {"type": "number", "missing": ("-", "NA")}),
        ("Nan|NaN|None|Ann|NULL", {"type": "text", "missing": ("NULL", "NaN")}),
    ],
)
def test_meanings(values, expected):
    assert table_of(x=values)["x"].meaning.model_dump(include=set(expected)) == expected


def test_na_is_a_gap_where_the_table_uses_it_so_but_never_among_codes():
    table = table_of(size="1|NA|3|", sex="male|NA|female|male", country="BE|NA|FR|DE")
    assert (table["sex"].meaning.missing, table["country"].meaning.missing) == (("NA",), ())
    assert table_of(size="1||3", alley="Paved|NA|Gravel")["alley"].meaning.missing == ()


def test_numbers_in_another_unit_are_not_read_as_the_columns_own():
    numbers = table_of(x="72 kg|80 KG|176 lb|64 kg|70")["x"].numbers
    assert str(numbers.tolist()) == "[72.0, 80.0, nan, 64.0, 70.0]"


@pytest.mark.parametrize("mark", [".", ","])
def test_a_mark_that_reads_either_way_in_a_semicolon_file_is_not_guessed(open_text, mark):
    project = open_text(f"item;price\nbolt;1{mark}234\nnut;2{mark}500\npin;980\n")
    assert project.table["price"].meaning.decimal is None
    assert "Thousands or decimals?" in [finding.title for finding in project.check()]
    project.apply({"step": "standardise_numbers", "columns": "price", "decimal": mark})
    assert project.to_pandas().price.tolist() == [1.234, 2.5, 980]


def test_dialling_codes_stay_text_and_changes_stay_numbers():
    table = table_of(prefix="+44|+1|+353", change="+4|-1|+3")
    assert [column.meaning.type for column in table.columns] == ["text", "number"]
