import pytest

from tests.support import table_of
from workbench.compute.column_kinds import is_prose, list_separator


@pytest.mark.parametrize(
    ("values", "separator"),
    [
        (["latex; pollen", "pollen", "aspirin; latex", "None"], ";"),
        (["ST, LW", "LW", "CB", "CB, ST, LW"], ","),
        (["A. Khan|B. Osei", "C. Roy|D. Lim"], "|"),
        (["Leeds, UK", "York, UK", "Lyon, France", "Rome"], None),
        (["1,200", "3,400", "15"], None),
        (["", ""], None),
    ],
)
def test_lists_are_told_from_values_with_commas(values, separator):
    assert list_separator(table_of(x=values)["x"]) == separator


def test_sentences_are_prose_and_addresses_are_not():
    table = table_of(
        note=["Slept well on the ward, and went home.", "Needed help with meals for a day or two."],
        address=["12 North Harbour Road", "Flat 3, 8 Mill Lane"],
    )
    assert is_prose(table["note"])
    assert not is_prose(table["address"])
