"""The tables of web pages."""

import pytest

from tests.io.support import read, refusal, rows_of

PAGE = """<html><head><meta charset='iso-8859-1'><style>td {color: red}</style></head><body>
<table><tr><td>
<table><tr><td>Logo<td>Home</table>
<table><caption>Sales</caption>
<tfoot><tr><td>a<br>b<td> 4 \n<td><b>5</b>0<script>alert(1)</script></tfoot>
<tr><th rowspan=2>Depot<th colspan=2>Spring
<tr><th>Units<th>Cost
<tr><td rowspan=2>Åsby &amp; co<td>040<td>€2
<tr><td>3<td>&nbsp;
</table></table>"""


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "t.xls"), ("utf-16", "t.html")])
def test_the_largest_table_is_read_as_a_browser_shows_it(encoding, name):
    source = read(PAGE.encode(encoding), name)
    assert rows_of(source) == [
        ["Depot", "Spring Units", "Spring Cost"],
        ["Åsby & co", "040", "€2"],
        ["Åsby & co", "3", ""],
        ["a\nb", "4", "50"],
    ]
    assert source.tables == ("1: Logo, Home", "2: Sales")
    assert source.doubts == (
        "Only the table “Sales” was read. The page also holds “Logo, Home”. "
        "Choose another table, or all to read them as one.",
    )


def test_another_table_can_be_chosen():
    assert read(PAGE, "t.htm", table="1").table.names == ["Logo", "Home"]


def test_markup_in_a_csv_file_stays_text():
    assert rows_of(read("<p>,n\n<b>,1\n")) == [["<p>", "n"], ["<b>", "1"]]


def test_what_is_no_table_is_refused_by_name():
    assert "web page that holds no table" in refusal("<html><p>Sign in", "t.xls")
    assert "XML" in refusal('<?xml version="1.0"?><Workbook><Table></Table></Workbook>', "t.xls")
    assert "the limit is 20,000" in refusal("<table><tr><td colspan=99999>a</table>", "t.xls")
