import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from tests.io.support import read, refusal, remarks_of, rows_of
from workbench.io.options import ReadOptions
from workbench.io.read_back import read_output
from workbench.io.reading import read_data

CLEAN = "item,qty,bay\nbolt,40,A\nnut,15,B\npin,7,C\n"
ROWS = [line.split(",") for line in CLEAN.split()]
HEADER, BODY = CLEAN.split("\n", 1)

TWINS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces around names": "item , qty,bay \n" + BODY,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("A\n", "A\r\n"),
    "no last line end": CLEAN.strip(),
    "sep line": "sep=~\n" + CLEAN.replace(",", "~"),
    "sep line and title": "sep=;\r\nStock\r\n" + CLEAN.replace(",", ";"),
    "all quoted": "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",,\n"),
    "trailing separator in the header": HEADER + ",\n" + BODY,
    "empty first row and column": ",,,\n," + CLEAN.replace("\n", "\n,"),
    "empty rows": "\n\n" + CLEAN.replace("A\n", "A\n\n,,\n  \n , ,\n") + "\n\n",
    "title": "Stock count\n" + CLEAN,
    "title with a comma": "Stock count, March\n" + CLEAN,
    "title with a comma over semicolons": "Stock, March, all\n" + CLEAN.replace(",", ";"),
    "title with an open quote": '"Stock count\n' + CLEAN,
    "padded title": "Stock count, March,\n,,\n" + CLEAN,
    "export details": "Exported,2031-03-04\nRows,3\nBy,Ana\n\n" + CLEAN,
    "comments": "# made by, for, with\n# version 2\n" + CLEAN,
    "many comments": "# about it\n" * 300 + CLEAN,
    "group names": "part,,place\n" + CLEAN,
}


@pytest.mark.parametrize("twin", TWINS)
def test_a_file_as_people_save_it_reads_as_its_clean_twin(twin):
    source = read(TWINS[twin])
    assert rows_of(source) == ROWS
    assert source.table.rows.ids.tolist() == [1, 2, 3]
    assert remarks_of(source) == {}
    assert rows_of(read_data(TWINS[twin].encode(), "again.csv", source.resolved)) == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Exported,2031-03-04\nRows,2\n\nname,age\nAna,3\nBo,4\n", "name age/Ana 3/Bo 4"),
        ("From:,Ana\nTo:,Bo\n\nname,town\nAna,Ely\n", "name town/Ana Ely"),
        ("Kilos, March\nid;kg\na;1,5\nb;2,5\n", "id kg/a 1,5/b 2,5"),
        ("Ages\n\nage\n3\n4\n", "age/3/4"),
        (",town\nAna,Ely\nBo,Rye\n", "column_1 town/Ana Ely/Bo Rye"),
        ("name,age\nAna,unknown\nBo,4\nCy,5\n", "name age/Ana unknown/Bo 4/Cy 5"),
        ("land,2019,2020\nPeru,5.5,6\nChad,1,2\n", "land 2019 2020/Peru 5.5 6/Chad 1 2"),
        ("land,2031-01-31\nPeru,5\nChad,1\n", "land 2031-01-31/Peru 5/Chad 1"),
        ("0,1,2\n5,6,7\n", "0 1 2/5 6 7"),
        ("a,a,,a_2,column_3\n1,2,3,4,5\n", "a a_3 column_3_2 a_2 column_3/1 2 3 4 5"),
        ("price\n1,5\n2,25\n3\n", "price/1,5/2,25/3"),
        ("id,tags\n1,a;b\n2,c;d\n3,e;f,x\n", "id tags surplus/1 a;b /2 c;d /3 e;f x"),
        ("x y\n1 2\n3.5 4\n", "x y/1 2/3.5 4"),
        ("item,qty\n", "item qty"),
        ("1,5;2,5\n3,5;4,5\n", "column_1 column_2/1,5 2,5/3,5 4,5"),
        ("A1001,Ely\nA1002,Rye\n", "column_1 column_2/A1001 Ely/A1002 Rye"),
        ("name,1st,Y2020\nAna,3,4\n", "name 1st Y2020/Ana 3 4"),
        ("name,age\nAna,3\n\nBo,tbd\nCy,4\nDi,5\n", "name age/Ana 3/Bo tbd/Cy 4/Di 5"),
        ("name,age\n\nBo,tbd\nCy,4\nDi,5\n", "name age/Bo tbd/Cy 4/Di 5"),
        ("name,age\nBo,tbd,x\nCy,4\nDi,5\n", "name age surplus/Bo tbd x/Cy 4 /Di 5 "),
        ("#id,age\nBo,tbd\nCy,4\nDi,5\n", "#id age/Bo tbd/Cy 4/Di 5"),
        ("Report: sales, 2020\n\nname,town\nAna,Ely\n", "name town/Ana Ely"),
        ("title,author\n\nDune,Herbert\nEmma,Austen\n", "title author/Dune Herbert/Emma Austen"),
        ("Ana,2019\nBo,2020\n", "column_1 column_2/Ana 2019/Bo 2020"),
        ("Ages\nAna,3,x\nBo,4,y\n", "column_1 column_2 column_3/Ana 3 x/Bo 4 y"),
        ("a,f,x\nb,f,x\nc,f,x\n", "column_1 column_2 column_3/a f x/b f x/c f x"),
    ],
)
def test_the_header_and_the_separator_are_found(text, rows):
    assert rows_of(read(text)) == [row.split(" ") for row in rows.split("/")]


def test_commas_in_a_single_column_are_text_and_a_doubt():
    source = read("name\nDoe, Jo\nRoe, Al\n")
    assert rows_of(source) == [["name"], ["Doe, Jo"], ["Roe, Al"]]
    assert "could also be separated by commas" in source.doubts[0]


def test_in_a_single_column_only_a_quoted_gap_is_a_row():
    assert rows_of(read('code\na\n\n""\nb\n')) == [["code"], ["a"], [""], ["b"]]


def test_every_line_is_accounted_for():
    source = read("sep=;\nStock\n\nitem;qty;\nbolt;40;\n;;\nnut;15;\n\n")
    assert source.account == (
        "UTF-8",
        "separated by semicolons, as line 1 says",
        "header in line 4",
        "1 title line skipped",
        "3 empty lines skipped",
        "1 empty column skipped",
    )
    assert (source.titles, source.doubts) == (("Stock",), ())


def test_a_missing_header_is_a_doubt_that_an_option_settles():
    assert "looks like data" in read("1,a\n2,b\n").doubts[0]
    source = read("1,a\n2,b\n", header=True)
    assert (rows_of(source), source.doubts) == ([["1", "a"], ["2", "b"]], ())


def test_options_override_what_would_be_found():
    assert rows_of(read(CLEAN, header=False))[1:] == ROWS
    assert rows_of(read(CLEAN, header_row=2)) == ROWS[1:]
    assert read(CLEAN, header_row=2, header=True).titles == (HEADER,)
    assert rows_of(read("a:b\n1:2\n", separator=":")) == [["a", "b"], ["1", "2"]]
    assert rows_of(read("a\tb,c\n1\t2,3\n", separator="comma"))[0] == ["a\tb", "c"]
    assert rows_of(read("a,b\n'x,y',2\n", quote="single"))[1] == ["x,y", "2"]
    assert rows_of(read('a,b\n"x",2\n', quote="none"))[1] == ['"x"', "2"]
    assert rows_of(read("a,b\n,\n1,2\n", empty_rows=True))[1] == ["", ""]
    assert "no line 9" in refusal(CLEAN, header_row=9)


@pytest.mark.parametrize(
    "options",
    [{"encoding": "klingon"}, {"encoding": "base64"}, {"separator": "::"}, {"cell_range": "5B"}],
)
def test_a_bad_option_is_named(options):
    assert refusal(CLEAN, **options).startswith(next(iter(options)))


def test_a_recipe_pins_only_what_was_asked_and_the_header():
    source = read("Stock\n" + CLEAN.replace(",", ";"), decimal=",")
    assert source.options == ReadOptions(decimal=",", header=True)
    assert rows_of(read_data(CLEAN.encode("utf-16"), "next.csv", source.options)) == ROWS


def test_remarks_can_be_stored_as_json():
    remarks = read(CLEAN + "rod,1\ncog,1,A,x\n").table.remarks
    adapter = TypeAdapter(tuple[type(remarks[0]), ...])
    assert adapter.validate_json(adapter.dump_json(remarks)) == remarks


def test_a_comma_is_doubtful_only_where_it_does_not_separate():
    assert read('id,kg\na,"1,234"\nb,"2,500"\n').table["kg"].numbers[0] == 1234
    assert read("id;kg\na;1,234\nb;2,500\n").table["kg"].meaning.decimal is None
    assert read("id;kg\na;1,234\nb;2,500\n", decimal=",").table["kg"].numbers[0] == 1.234


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *((name, "Zoë Ångström") for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        ("utf-16-le", "Plain Words"),
        ("cp1252", "© £5"),
        ("cp1252", "It’s Müller"),
        ("cp1250", "Łódź Wrocław Gdańsk"),
        ("cp1251", "Иванов Москва Казань"),
        ("big5", "台北市 高雄市 陳大文"),
        ("cp949", "서울 부산 김철수"),
        ("cp932", "山田太郎 東京都 おおさか"),
        ("gb18030", "张三 北京市 上海市"),
    ],
)
def test_common_encodings_are_found(encoding, words):
    assert rows_of(read(f"id,name\n1,{words}\n".encode(encoding)))[1] == ["1", words]


def test_big5_among_many_numbers_is_found():
    names = ["王小明", "陳大文", "林美玲", "張志豪"] * 20
    lines = (f"{n},{name},{n * 37}.50,2031-04-07\n" for n, name in enumerate(names))
    table = read(("id,name,paid,day\n" + "".join(lines)).encode("big5")).table
    assert table["name"].distinct.to_pylist() == names[:4]


@pytest.mark.parametrize("shift", range(12))
@pytest.mark.parametrize("ragged", [b"", b"1\r\n"])
def test_a_quoted_line_break_survives_a_block_boundary(monkeypatch, tmp_path, shift, ragged):
    monkeypatch.setattr("workbench.io.delimited.records._SMALLEST_BLOCK", 1)
    monkeypatch.setattr("workbench.io.limits.LONGEST_CELL", 5_000)
    monkeypatch.setattr("workbench.io.read_back.CSV_BLOCK", 5_000)
    data = b"n,t\r\n" + b"7" * shift + b'2,"ef\r\ngh"\r\n' * 3_000
    source = read(data + ragged)
    assert set(source.table["t"].distinct.to_pylist()) - {""} == {"ef\r\ngh"}
    (tmp_path / "out.csv").write_bytes(data)
    assert set(read_output(tmp_path / "out.csv", source).columns[1].to_pylist()) == {"ef\r\ngh"}


def test_a_doubtful_encoding_shows_its_lines_however_late_they_come():
    data = ("id,name\n" + "1,plain\n" * 40_000 + "2,café\n").encode("cp1252")
    (doubt,) = read(data).doubts
    assert "was read as Windows-125" in doubt
    assert "line 40,002, “2,café”" in doubt
    assert read(data, encoding="latin-1").doubts == ()
    assert "line 40,002 is not valid utf-8" in refusal(data, encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        ('1,Pipe 6"', 'Pipe 6"'),
        ('1,"Big Al" Jones', '"Big Al" Jones'),
        ('1,"a 5" pipe"', '"a 5" pipe"'),
        ('1,""Big"" Al', '""Big"" Al'),
        ('1,"', '"'),
        ('1,"Oak shelf', '"Oak shelf'),
        (r'1,"she said \"no\", twice"', 'she said "no", twice'),
        ('1,"C:\\temp\\"', "C:\\temp\\"),
        ('1,"a, ""b""\r\nc"', 'a, "b"\r\nc'),
    ],
)
def test_odd_quotes_lose_no_text_and_no_row(line, cell):
    rows = rows_of(read(f'id,desc\n{line}\n2,"Stool, pine"\n3,Lamp\n'))
    assert rows[1:] == [["1", cell], ["2", "Stool, pine"], ["3", "Lamp"]]


@settings(max_examples=30)
@given(st.text('a" ', max_size=8).filter(lambda cell: not re.fullmatch(r'"([^"]|"")*" *', cell)))
def test_quotes_that_enclose_nothing_are_text(cell):
    assert rows_of(read(f"id\tnote\n1\t{cell}\n2\tb\n"))[1:] == [["1", cell], ["2", "b"]]


def test_a_quote_after_a_space_still_encloses():
    assert rows_of(read('id, desc, n\n1, "Stool, pine", 2\n'))[1] == ["1", "Stool, pine", " 2"]


def test_ragged_rows_stay_in_place_with_their_surplus():
    source = read(CLEAN.replace("15,B", "15").replace("A\n", 'A,x,"y"\n\n'))
    assert rows_of(source)[1:] == [
        ["bolt", "40", "A", "x,y"],
        ["nut", "15", "", ""],
        ["pin", "7", "C", ""],
    ]
    assert remarks_of(source) == {"short_row": [2], "long_row": [1]}


def test_a_large_file_keeps_its_order_around_odd_rows():
    lines = [f'{n},"note\n{n}",{"x" * 90}' for n in range(1, 30_001)]
    lines[20_000], lines[25_000] = "20001", lines[25_000] + ",extra\n"
    source = read("Title\nid,note,pad\n" + "\n".join(lines))
    assert source.table["id"].numbers.tolist() == list(range(1, 30_001))
    assert remarks_of(source) == {"short_row": [20_001], "long_row": [25_001]}


def test_a_preview_is_the_start_of_the_whole():
    data = ("Title\nid,note\n" + "".join(f'{n},"a\nb"\n' for n in range(3_000))).encode()
    preview = read_data(data, "big.csv", ReadOptions(), preview_rows=20)
    assert rows_of(preview) == rows_of(read(data))[:21]
    assert preview.resolved == read(data).resolved


CELL = st.text(st.sampled_from(list("ab1 ,;\t|\"'\\\n\r\0é=#")), max_size=6)


@settings(max_examples=30)
@given(
    st.lists(st.lists(CELL, max_size=5), max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_well_quoted_rows_of_any_length_keep_their_cells(rows, separator, quoting):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["id", "x", "y"], *rows])
    got = rows_of(read(text.getvalue(), separator=separator, header=True, header_row=1))[1:]
    assert [row[:3] for row in got] == [[*row, "", ""][:3] for row in rows]
    for row, written in zip(got, rows, strict=True):
        assert "".join(row[3:]).strip() == separator.join(written[3:]).rstrip(separator).strip()


@pytest.mark.parametrize("piece", [1, 2, 5])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp932"])
def test_characters_and_quotes_may_straddle_the_pieces_of_a_file(monkeypatch, piece, encoding):
    monkeypatch.setattr("workbench.io.decoding._CHUNK_BYTES", piece)
    monkeypatch.setattr("workbench.io.delimited.quotes.CACHED_BYTES", piece)
    text = 'town,note\n東京,"a, ""b"""\n大阪,"big" pipe\n'
    source = read(text.encode(encoding), encoding=encoding)
    assert rows_of(source) == [["town", "note"], ["東京", 'a, "b"'], ["大阪", '"big" pipe']]


def test_utf_16_with_no_byte_order_mark_is_read_as_windows_writes_it():
    assert rows_of(read(CLEAN.encode("utf-16-le"), encoding="utf-16")) == ROWS
