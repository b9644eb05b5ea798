"""Several tables in one file or on one sheet."""

import pytest

from tests.io.support import read, refusal, remarks_of, rows_of, workbook

STOCK = [["Item", "Qty"], ["bolt", 4], ["nut", 7], ["pin", 9], ["rod", 1], ["cog", 2]]
HOMES = [["Town", "County", "Homes"], ["Ashby", "Fen", 12], ["Oxlode", "Marsh", 31]]
STAFF = [["Name", "Role"], ["Ann", "Cook"], ["Bob", "Clerk"]]
SOWN = [["Crop", "Sown", "Rows"], ["Bean", "2031-03-01", 4], ["Beet", "2031-03-09", 6]]


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def text_of(rows):
    return [list(map(str, row)) for row in rows]


@pytest.fixture(params=[as_csv, lambda rows: workbook(Data=rows)], ids=["text", "sheet"])
def saved(request):
    return request.param


def test_stacked_tables_are_named_and_chosen(saved):
    data = saved([["Stock"], *STOCK, ["Source: us"], [], ["Homes"], [], *HOMES, [], *STAFF])
    first = read(data, table="1")
    assert first.tables == ("1: Stock", "2: Homes", "3: Name, Role")
    assert rows_of(first)[:-1] == text_of(STOCK)
    assert remarks_of(first)["footnote"] == [6]
    for wanted in ("2", "homes", "Town, County, Homes, Change"):
        assert rows_of(read(data, table=wanted)) == text_of(HOMES)
    assert rows_of(read(data, table="3")) == text_of(STAFF)
    assert "no table “4”, only 1: “Stock”, 2: “Homes”" in refusal(data, table="4")


def test_the_other_tables_are_never_dropped_in_silence(saved):
    data = saved([*HOMES, [], *STOCK])
    source = read(data)
    assert rows_of(source) == text_of(HOMES)
    assert "also holds “Item, Qty”" in source.doubts[0]
    assert "Item, Qty" in source.beyond_the_table
    assert len(read(data, table="all").table) == 8


def test_tables_side_by_side(saved):
    rows = [[*row, "", *other] for row, other in zip(STOCK, [*HOMES, *[[""] * 3] * 3], strict=True)]
    assert rows_of(read(saved(rows))) == text_of(STOCK)
    assert rows_of(read(saved(rows), table="2")) == text_of(HOMES)


@pytest.mark.parametrize(
    "rows",
    [
        [*STOCK, [], *STOCK],
        [*STOCK, [], ["hub", "pending"], ["cap", 3], ["rim", 4]],
        [*STAFF, [], ["Cy", "Baker"], ["Di", "Driver"]],
        [*HOMES, ["South"], ["Diss", "Wold", 3], ["Eye", "Wold", 4]],
        [*HOMES, [], ["Diss", "Wold", "1o"], ["Eye", "Wold", 4], ["Ely", "Fen", 5]],
        [*SOWN, ["Kale"], ["Leek", "2o31-04-02", "l2"], *SOWN[1:]],
        [*SOWN, [], ["Leek", "pending", "lost"], *SOWN[1:], [], *SOWN[1:]],
        [*SOWN, [], ["Leek", "pending", "lost"], *SOWN[1:], ["Kale"], ["Pea", "", "few"], SOWN[1]],
        [["Author", "Ann"], ["Period", "May"], [], *HOMES],
        [["Item", "Qty", "", "Cost", "Fee"], ["a", 1, "", 2, 3], ["b", 2, "", 4, 5], *STOCK[1:]],
    ],
)
def test_gaps_within_one_table_do_not_cut_it(rows):
    source = read(as_csv(rows))
    assert not source.tables
    assert rows_of(source)[-1][:2] == text_of(rows)[-1][:2]


def test_a_record_of_words_after_the_only_gap_does_not_cut_a_table_that_goes_on(saved):
    rows = [[f"K{n}", 10 + n, n / 4] for n in range(40)]
    data = saved([["Code", "Rate", "Cap"], *rows[:20], [], ["K99", "pending", "tbc"], *rows[20:]])
    assert [row[0] for row in rows_of(read(data))][-2:] == ["K38", "K39"]
    others = [[f"Shed {n}", 1000 + n, n] for n in range(20)]
    data = saved([["Code", "Rate", "Cap"], *rows, [], ["Site", "Area", "Doors"], *others])
    assert len(read(data).tables) == 2


def test_tables_with_the_same_kinds_of_column_are_told_apart_by_their_headers():
    picked = [["Fruit", "Picked", "Crates"], ["Plum", "2031-08-01", 3], ["Pear", "2031-09-09", 8]]
    assert rows_of(read(as_csv([*SOWN, [], *picked]), table="2")) == text_of(picked)


def test_a_table_far_down_is_found_with_its_own_header_rows(saved):
    long = [STOCK[0], *([f"part {n}", n] for n in range(600))]
    grouped = [["Town", "Men", "", "Women", ""], ["", "old", "young", "old", "young"]]
    data = saved([*long, [], *grouped, ["Ely", 1, 2, 3, 4], ["Eye", 5, 6, 7, 8]])
    assert len(read(data).table) == 600
    second = read(data, table="2")
    assert rows_of(second)[0] == ["Town", "Men old", "Men young", "Women old", "Women young"]
    assert rows_of(read(data, **second.options.model_dump())) == rows_of(second)


def test_a_file_without_a_header_has_only_a_first_table():
    assert len(read("1,2\n3,4\n", table="1").table) == 2
    assert "no table “2”" in refusal("1,2\n3,4\n", table="2")
