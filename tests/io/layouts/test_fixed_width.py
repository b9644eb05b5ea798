"""Text whose columns are aligned with spaces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.support import read, refusal, rows_of

REPORT = """\
ACME LTD                 Stock report          Page 1

Part no  Description            Unit price     Qty Bin
-------- ---------------------- ---------- ------- ---
00417    Hex bolt, zinc               1.20   1,204 A1
00982    Écrou à oreilles            12.50      31 B2
01100    Washer                       0.05 122,871
01101    Very long descriptions       3.00       4 C3
01102    Pin                          0.15       9 A1
01103    Rod                        110.15      19 A1

End of report, printed by the night shift on Monday
"""


@pytest.mark.parametrize("is_ruled", [True, False])
def test_a_report_is_cut_at_its_gutters_and_prose_stays_whole(is_ruled):
    lines = [line for line in REPORT.splitlines() if is_ruled or not line.startswith("-")]
    source = read("\r\n".join(lines), "stock.txt")
    names, *rows = rows_of(source)
    assert names == ["Part no", "Description", "Unit price", "Qty", "Bin"]
    assert rows[1:4] == [
        ["00982", "Écrou à oreilles", "12.50", "31", "B2"],
        ["01100", "Washer", "0.05", "122,871", ""],
        ["01101", "Very long descriptions", "3.00", "4", "C3"],
    ]
    assert rows[-1][0] == lines[-1]
    assert "1 line would be cut within a word" in source.doubts[0]


def test_the_reading_can_be_overruled():
    packed = "00417Bolt 120\n00982Hinge995\n"
    source = read(packed, "t.txt", column_starts="1, 6, 11", header=False)
    assert rows_of(source)[1:] == [["00417", "Bolt", "120"], ["00982", "Hinge", "995"]]
    assert not read(REPORT, "t.txt", fixed_width=False).resolved.fixed_width
    assert "Say where the columns start" in refusal(packed, "t.txt", fixed_width=True)
    assert "rising numbers" in refusal(packed, "t.txt", column_starts="6,1")


@pytest.mark.parametrize(
    "text",
    [
        "postcode\nAB1  2CD\nEF3  4GH\nIJ5  6KL\n",
        "id,  name,  town\n1,   Ann,   Ely\n2,   Bob,   Eye\n3,   Cyd,   Rye\n",
        'id,note\n1,"a   b   c\nd   e   f\ng   h   i\nj   k   l"\n',
    ],
)
def test_spaces_within_cells_make_no_columns(text):
    assert read(text, "t.txt").resolved.fixed_width is False


WORDS = st.lists(st.sampled_from(["a", "Fen", "Marsh", "Little", "ü"]), min_size=1, max_size=3)


@settings(max_examples=25)
@given(st.lists(st.tuples(WORDS, st.integers(-(10**6), 10**6), WORDS), min_size=3, max_size=12))
def test_any_aligned_table_reads_back(records):
    rows = [["Town name", "Net change", "County"]]
    rows += [[" ".join(town), str(change), " ".join(county)] for town, change, county in records]
    text = "\n".join(f"{town:22}{change:>10}  {county}" for town, change, county in rows)
    assert rows_of(read(text, "t.txt", header=True)) == rows


@pytest.mark.parametrize(
    "text",
    [
        "Open items   03.01.2026\n----------------\n|Doc   |Vendor |\n|--------------|\n"
        "|000123|Müller |\n|000124|A | B  |\n|      |Fen    |\n----------------\n",
        "+--------+--------+\n| Doc    | Vendor |\n+--------+--------+\n| 000123 | Müller |\n"
        "| 000124 | A | B  |\n|        | Fen    |\n+--------+--------+\n",
        "  Doc   | Vendor\n--------+-------\n 000123 | Müller\n 000124 | A | B\n        | Fen\n",
    ],
)
def test_a_table_drawn_with_bars_and_rules_gives_only_its_cells(text):
    expected = [["Doc", "Vendor"], ["000123", "Müller"], ["000124", "A | B"], ["", "Fen"]]
    source = read(text, "t.txt")
    assert (rows_of(source), source.doubts) == (expected, ())
    assert rows_of(read(text, "t.txt", **dict(source.options))) == expected
