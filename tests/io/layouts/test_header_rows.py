"""Headers of several rows, survey exports and merged cells."""

import io
import zipfile

import pytest

from tests.io.support import read, refusal, rows_of, workbook
from tests.io.workbooks.workbook_files import ods, ods_row

BODY = "".join(f"D{n},{n + 3},{n * 2}.5,{n + 7},{n * 3}.25\n" for n in range(6))
SEASONS = ["Depot", "Spring Units", "Spring Cost", "Autumn Units", "Autumn Cost"]
QUALTRICS = (
    "StartDate,EndDate,Q1\nStart Date,End Date,How many plants?\n",
    '"{""ImportId"":""startDate""}","{""ImportId"":""endDate""}","{""ImportId"":""QID1""}"\n',
    "2026-03-01,2026-03-02,4\n2026-03-03,2026-03-04,7\n",
)


def merged(rows, *blocks):
    def merge(book):
        for block in blocks:
            book["Data"].merge_cells(block)

    return workbook(merge, Data=rows)


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("Depot,Spring,,Autumn,\n,Units,Cost,Units,Cost\n", SEASONS),
        ("Stock report,,,,\n,Spring,,Autumn,\nDepot,Units,Cost,Units,Cost\n", SEASONS),
        (",Spring,Spring,Autumn,Autumn\n,Units,Cost,Units,Cost\nDepot,,,,\n", SEASONS),
        (",2024,,2025,\nid,n,c,n,c\n", ["id", "2024 n", "2024 c", "2025 n", "2025 c"]),
        ("id,n,,c,\n,2024,2025,2024,2025\n", ["id", "n 2024", "n 2025", "c 2024", "c 2025"]),
        ("Sales,,,March 2026,\nid,a,b,c,d\n", ["id", "a", "b", "c", "d"]),
        (",Printed: today,,Page: 1,\nid,a,b,c,d\n", ["id", "a", "b", "c", "d"]),
    ],
)
def test_group_labels_join_the_names_and_titles_do_not(head, names):
    assert rows_of(read(head + BODY)) == [names, *(line.split(",") for line in BODY.split())]


def test_a_header_of_three_rows():
    head = ",2024,,,,2025,,,\n,H1,,H2,,H1,,H2,\nDepot,n,c,n,c,n,c,n,c\n"
    source = read(head + "A,1,2,3,4,5,6,7,8\nB,2,3,4,5,6,7,8,9\nC,3,4,5,6,7,8,9,1\n")
    assert source.table.names[3:6] == ["2024 H2 n", "2024 H2 c", "2025 H1 n"]
    assert "header in lines 1 to 3" in source.account


def test_the_height_of_the_header_can_be_given():
    grouped = "Depot,Spring,,Autumn,\n,Units,Cost,Units,Cost\n" + BODY
    assert len(read(grouped, header_rows=1).table) == 7
    units = "Depot,Mass,Cost,Length,Fee\n,kg,EUR,m,EUR\n" + BODY
    assert len(read(units).table) == 7
    assert read(units, header_rows=2).table.names[:3] == ["Depot", "Mass kg", "Cost EUR"]
    assert "ends before its header" in refusal("a,b\n1,2\n", header_rows=3)


@pytest.mark.parametrize("parts", [QUALTRICS, QUALTRICS[::2]])
def test_qualtrics_questions_become_descriptions(parts):
    table = read("".join(parts)).table
    assert (table.names, len(table)) == (["StartDate", "EndDate", "Q1"], 2)
    assert (table["Q1"].meaning.type, table["Q1"].meaning.description) == (
        "number",
        "How many plants?",
    )


def test_surveymonkey_answers_are_named_by_question_and_choice():
    text = "Respondent ID,Fruit?,,Age?\n,Apple,Pear,Response\n1,Apple,,30\n2,,Pear,41\n"
    assert rows_of(read(text))[:2] == [
        ["Respondent ID", "Fruit? - Apple", "Fruit? - Pear", "Age?"],
        ["1", "Apple", "", "30"],
    ]


def test_merged_headers_need_no_other_sign():
    rows = [["Shoe", "Size", None, "Note"], [None, 38, 40], ["boot", 1, 2, "new"], ["clog", 3, 4]]
    source = read(merged(rows, "A1:A2", "B1:C1", "D1:D2"), "t.xlsx")
    assert source.table.names == ["Shoe", "Size 38", "Size 40", "Note"]


def test_a_merged_title_or_name_takes_no_row_from_the_data():
    people = [["id", "Name", None], ["a", "Ann", "Lee"], ["b", "Bo", "Ray"], ["c", "Cy", "Fox"]]
    assert len(read(merged(people, "B1:C1"), "t.xlsx").table) == 3
    titled = [["Stock"], ["item", "qty", "cost"], ["bolt", 1, 2], ["nut", 3, 4]]
    assert read(merged(titled, "A1:B1"), "t.xlsx").table.names == ["item", "qty", "cost"]


def test_a_merged_label_fills_its_rows_and_an_amount_counts_once():
    rows = [["order", "town", "total", "item"], [7, "Ely", 30, "bolt"], [None] * 3 + ["nut"]]
    data = merged([*rows, [8, None, 5, "pin"]], "A2:A3", "B2:B3", "C2:C3")
    source = read(data, "t.xlsx")
    assert rows_of(source)[2:] == [["7", "Ely", "", "nut"], ["8", "", "5", "pin"]]
    assert "2 cells filled from merged ones" in source.account
    assert "“total” stand in their first row only" in source.doubts[0]
    assert rows_of(read(data, "t.xlsx", merged="all"))[2] == ["7", "Ely", "30", "nut"]
    assert rows_of(read(data, "t.xlsx", merged="none"))[2] == ["", "", "", "nut"]
    assert rows_of(read(data, "t.xlsx", cell_range="B1:D4"))[2] == ["Ely", "", "nut"]


def test_merged_cells_in_ods_and_a_value_that_one_hides():
    spanning = 'office:value-type="string" office:string-value="Ely" table:number-rows-spanned="3"'
    rows = [("town", "item"), (spanning, "bolt"), ('x=""', "nut"), ("Diss", "pin")]
    source = read(ods("".join(ods_row(*row) for row in rows)), "t.ods")
    assert [row[0] for row in rows_of(source)] == ["town", "Ely", "Ely", "Diss"]


def test_a_workbook_opens_though_its_zip_times_disagree():
    good = workbook(Data=[["item", "qty"], ["bolt", 4]])
    data = bytearray(good)
    for member in zipfile.ZipFile(io.BytesIO(good)).infolist():
        data[member.header_offset + 10] ^= 1
    assert rows_of(read(bytes(data), "t.xlsx")) == [["item", "qty"], ["bolt", "4"]]


def test_the_names_of_an_index_of_two_levels_join_the_header():
    text = ",,2025,2025,2026,2026\n,,Units,Cost,Units,Cost\nRegion,Shop,,,,\n"
    text += "North,a,1,2.5,3,4.5\nNorth,b,5,6.5,7,8.5\nSouth,a,2,3.5,4,5.5\n"
    names, first, *_ = rows_of(read(text))
    assert (names[:3], first[:3]) == (["Region", "Shop", "2025 Units"], ["North", "a", "1"])
