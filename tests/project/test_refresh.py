"""Carrying a project over to the next delivery."""

import random
import sqlite3
from contextlib import closing

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.postgres_server import execute, holds_password
from tests.support import cells, contents, flagged
from workbench.cli.commands import app
from workbench.errors import WorkbenchError
from workbench.project.project import Project
from workbench.recipes.requirements import MissingColumnsError

MAY = "id,town,price\nA1,Bern,10\nA2,Oslo,700\nA3,Rome,12\nA4,Lima,900\n"


@pytest.fixture
def file(tmp_path):
    def file(text, name="june.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return file


def edit(project, row, column, after):
    project.apply({"step": "edit_cell", "row": row, "column": column, "after": after})


def left(project):
    return [(each.records, each.why) for each in project.refreshed.left_behind]


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_a_decision_follows_its_record_if_that_is_the_same_and_lands_nowhere_else(seed):
    chance = random.Random(seed)
    old = {f"K{n}": (chance.choice("ab"), str(chance.randint(1, 3))) for n in range(12)}
    new = {key: row for key, row in old.items() if chance.random() < 0.8}
    new |= {key: (old[key][0], "9") for key in chance.sample(list(old), 2)}
    new |= {key: ("c", old[key][1]) for key in chance.sample(list(old), 1)}
    new |= {f"K{n + 20}": row for n, row in enumerate(old.values())}
    order = chance.sample(list(new), len(new))

    def opened(rows, keys):
        text = "key,kind,n\n" + "".join(f"{key},{','.join(rows[key])}\n" for key in keys)
        return Project.of_bytes(text.encode(), "t.csv")

    may, (one, two, three, four, five) = opened(old, old), chance.sample(range(1, 13), 5)
    edit(may, one, "n", "77")
    may.apply({"step": "sort_rows", "by": "kind"})
    may.apply({"step": "set_values", "column": "n", "value": "77", "rows": [two, three]})
    held = {"rows": [four], "before": [old[f"K{four - 1}"][1]], "after": ["77"]}
    may.apply({"step": "correct_cells", "column": "n", **held})
    may.apply({"step": "delete_rows", "rows": [five]})
    june = may.refresh(opened(new, order).to_pandas(text=True))

    chosen = [f"K{row - 1}" for row in (one, two, three, four, five)]
    same = [key for key in chosen if new.get(key) == old[key]]
    expected = {k: "77" if k in same else new[k][1] for k in new if k not in {chosen[-1]} & {*same}}
    assert dict(zip(cells(june, "key"), cells(june, "n"), strict=True)) == expected
    named = " ".join(records for records, _ in left(june))
    assert [key for key in chosen if f"{key} (" not in named] == same


def test_the_earlier_project_stays_and_the_new_one_reopens_with_its_drift(
    open_text, file, tmp_path
):
    may = open_text(MAY)
    edit(may, 2, "price", "7")
    edit(may, 4, "price", "9")
    may.save(saved := tmp_path / "may.wbp")
    before = saved.read_bytes()
    june = may.refresh(file("id;town;price;vat\nA4;Lima;901;1\nA9;Oslo;700;1\nA2;Oslo;700.0;1\n"))
    assert cells(june, "price") == ["901", "700", "7"]
    with pytest.raises(WorkbenchError, match="earlier delivery"):
        june.refresh(file(MAY)).save(saved)
    june.save(tmp_path / "june.wbp")
    assert saved.read_bytes() == before
    again = workbench.open(tmp_path / "june.wbp")
    assert (again.notices, contents(again.table)) == ([], contents(june.table))
    assert left(again) == [("A4 (row 4)", "Changed in the new file")]
    assert "New column" in [finding.title for finding in again.check() if finding.kind == "drift"]


def test_a_verdict_follows_its_record_and_only_the_new_problem_is_open(open_text, file):
    may = open_text("id,town\nA1,Bern\nA2,\nA3,Rome\nA4,Lima\n")
    may.judge(next(finding for finding in may.check() if finding.kind == "gap"))
    june = may.refresh(file("town,id\nRome,A3\n,A7\nLima,A4\n,A2\n"))
    assert flagged(june, "gap") == {(2, "town")}


@pytest.mark.parametrize(
    ("may", "june"),
    [
        ("tea,4\ntea,4\ncake,40\ntea,4\n", "cake,40\ntea,5\ntea,5\ntea,5\n"),
        ("tea,4\nbun,2\ncake,40\ncake,40\n", "tea,4\nbun,2\ncake,40\n"),
    ],
)
def test_a_row_that_cannot_be_told_from_others_is_left_alone(open_text, file, may, june):
    project = open_text(f"item,price\n{may}")
    project.apply({"step": "delete_rows", "rows": [3]})
    later = project.refresh(file(f"item,price\n{june}"))
    assert "cake" in cells(later, "item")
    assert left(later) == [("row 3", "Cannot be told from other records")]


def test_an_edit_is_not_carried_into_a_column_that_would_misread_it(open_text, file):
    may = open_text("id;price\nA1;1,5\nA2;700\nA3;2,25\n")
    edit(may, 2, "price", "7,125")
    june = may.refresh(file("id,price\nA1,1.5\nA2,700\nA3,2.25\n"))
    assert cells(june, "price") == ["1.5", "700", "2.25"]
    assert "decimal mark" in left(june)[0][1]


def test_rows_that_a_step_made_are_followed_by_what_they_hold(open_text, file):
    may = open_text(MAY)
    may.apply(
        {"step": "append", "table": file("id,town,price\nB1,Oslo,5\nB2,Graz,5\n", "late.csv")}
    )
    edit(may, int(may.table.rows.ids[-1]), "price", "6")
    file("id,town,price\nB2,Graz,5\nB1,Oslo,5\n", "late.csv")
    assert cells(may.refresh(file(MAY)), "price")[-2:] == ["6", "5"]


def test_merged_duplicates_are_merged_again_as_whole_groups(open_text, file):
    may = open_text(MAY)
    may.apply(
        {"step": "merge_rows", "rows": [1, 2, 3, 4], "groups": [0, 0, 1, 1], "take": {"town": 2}}
    )
    june = may.refresh(file("id,town,price\nA4,Lima,900\nA3,Rome,13\nA1,Bern,10\nA2,Oslo,700\n"))
    assert (cells(june, "id"), cells(june, "town")[-1]) == (["A4", "A3", "A1"], "Oslo")


def test_a_record_that_was_spared_by_a_rule_is_spared_again(open_text, file):
    may = open_text("id,town\nA1,Sum\nA2,Oslo\nA3,Sum\n")
    rule = {"step": "remove_non_records", "column": "town", "labels": ["Sum"], "only_rows": [3]}
    may.apply(rule)
    assert cells(may.refresh(file("id,town\nA2,Oslo\nA8,Sum\nA1,Sum\n")), "id") == ["A2", "A1"]


def test_lookups_are_read_from_beside_the_new_file_or_named_as_not_found(file):
    may = workbench.open(file(MAY, "may/orders.csv"))
    towns = file("town,land\nBern,CH\n", "may/towns.csv")
    may.apply({"step": "look_up", "table": towns, "on": "town"})
    newer = file("town,land\nBern,CH\nOslo,NO\n", "june/towns.csv")
    assert cells(may.refresh(file(MAY, "june/orders.csv")), "land") == ["CH", "NO", "", ""]
    towns.unlink()
    stale = may.refresh(july := file(MAY, "july/orders.csv"))
    assert cells(stale, "land") == ["CH", "", "", ""]
    assert "towns.csv stays as it was" in stale.notices[1]
    assert cells(may.refresh(july, lookups={"towns.csv": newer}), "land")[1] == "NO"


def test_the_table_is_found_on_its_new_sheet_and_read_to_its_new_end(tmp_path):
    def book(name, **sheets):
        with xlsxwriter.Workbook(tmp_path / name) as made:
            for title, text in sheets.items():
                sheet = made.add_worksheet(title)
                for row, line in enumerate(text.split()):
                    sheet.write_row(row, 0, line.split(","))
        return tmp_path / name

    may = workbench.open(book("a.xlsx", Rates="a,b 1,2", May=MAY), sheets="May", cell_range="A1:C5")
    assert len(may.refresh(book("b.xlsx", Rates="a,b 1,2", June=MAY + "A5,Graz,1")).table) == 5
    with pytest.raises(WorkbenchError, match="Say which"):
        may.refresh(book("c.xlsx", April=MAY, June=MAY))


def test_a_split_is_made_again_and_nothing_learned_comes_from_its_test_rows(open_text, file):
    rows = [f"A{n},{n * n if n % 5 else ''}\n" for n in range(40)]
    steps = [{"step": "split"}, {"step": "impute", "columns": "price", "method": "mean"}]
    june_text = "id,price\n" + "".join(rows[:4:-1])
    may, afresh = open_text("id,price\n" + "".join(rows)), open_text(june_text)
    for step in steps:
        may.apply(step)
        afresh.apply(step)
    assert contents(may.refresh(file(june_text)).table) == contents(afresh.table)


def test_a_renamed_column_is_proposed_and_never_assumed(open_text, file, tmp_path, capsys):
    may = open_text(MAY)
    may.apply({"step": "recase", "columns": "town", "case": "upper"})
    june = file(MAY.replace("town", "Place of sale").replace("id", "ID"))
    with pytest.raises(MissingColumnsError) as refusal:
        may.refresh(june)
    assert refusal.value.proposal == {"town": "Place of sale"}
    may.save(tmp_path / "may.wbp")
    command = ["refresh", str(tmp_path / "may.wbp"), str(june), "-o", str(tmp_path / "out.csv")]
    assert app(command, standalone_mode=False) == 2
    assert "--column 'town=Place of sale'" in capsys.readouterr().err
    assert not app([*command, "--column", "town=Place of sale"], standalone_mode=False)
    assert (
        (tmp_path / "out.csv").read_text(encoding="utf-8-sig").startswith("id,town,price\nA1,BERN")
    )


def test_a_step_that_cannot_run_is_kept_switched_off_and_stops_the_command(
    open_text, file, tmp_path
):
    may = open_text(MAY)
    may.apply({"step": "aggregate", "summaries": {"summary": "sum", "column": "price"}})
    june = may.refresh(path := file(MAY.replace("900", "ask")))
    assert [bool(entry.fault) for entry in june.history.current.entries] == [True]
    assert "cannot run" in june.notices[1]
    may.save(tmp_path / "may.wbp")
    command = ["refresh", str(tmp_path / "may.wbp"), str(path), "-o", str(tmp_path / "out.csv")]
    assert app(command, standalone_mode=False) == 1
    assert not (tmp_path / "out.csv").exists()


def test_a_line_number_does_not_make_an_equal_row_the_same_record(open_text, file):
    def month(prices):
        return "line,item,price\n" + "".join(f"{n},tea,{p}\n" for n, p in enumerate(prices, 1))

    may = open_text(month("412345678912"))
    edit(may, 1, "price", "5")
    assert cells(may.refresh(file(month("498761234567"))), "price")[0] == "4"
    assert cells(may.refresh(file(month("41234567891277"))), "price")[0] == "5"


def test_the_work_lasts_through_a_third_month_with_the_first_names(open_text, file, tmp_path):
    may = open_text(MAY)
    edit(may, 2, "price", "7")
    may.add_rule({"rule": "range", "column": "price", "max": 100})
    may.judge(next(f for f in may.check() if f.check.startswith("rule")))
    june = may.refresh(file("cost,id,town\n900,A4,Lima\n700,A2,Oslo\n"), {"price": "cost"})
    july = june.refresh(file(MAY + "A5,Graz,300\n", "july.csv"), {"cost": "price"})
    assert cells(july, "price") == ["10", "7", "12", "900", "300"]
    assert flagged(july, at_least="sure") == {(5, "price")}
    july.report(tmp_path / "report.html")
    assert "Carried over the work on june.csv" in (tmp_path / "report.html").read_text("utf-8")


def stamped(name, value, order):
    header, *lines = MAY.splitlines()
    rows = (f"{n},{lines[place]},{value}\n" for n, place in enumerate(order, 1))
    return f"no,{header},{name}\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("name", "then", "now"),
    [
        ("Export date", "2026-05-31", "2026-06-30"),
        ("am", "2026-05-31 08:15:07", "2026-06-30 09:01:44"),
    ],
)
def test_decisions_follow_past_a_line_number_and_the_date_of_the_export(
    open_text, file, name, then, now
):
    may = open_text(stamped(name, then, [0, 1, 2, 3]))
    edit(may, 2, "price", "7")
    may.apply({"step": "delete_rows", "rows": [4]})
    june = may.refresh(path := file(stamped(name, now, [3, 2, 0, 1])))
    assert (cells(june, "id"), cells(june, "price")) == (["A3", "A1", "A2"], ["12", "10", "7"])
    assert cells(may.refresh(path, ignore={name: False}), "price") == ["900", "12", "10", "700"]


def test_a_period_makes_another_record_until_the_user_ignores_it(open_text, file):
    may = open_text(stamped("month", "2026-05-01", range(4)))
    edit(may, 2, "price", "7")
    path = file(stamped("month", "2026-06-01", range(4)))
    assert cells(june := may.refresh(path), "price")[1] == "700"
    assert "“month” differs in nearly every record" in june.notices[1]
    july = may.refresh(path, ignore="month").refresh(file(stamped("month", "2026-07-01", [1, 0])))
    assert cells(july, "price") == ["7", "10"]


def test_problems_left_open_come_after_the_new_ones_also_once_reopened(open_text, file, tmp_path):
    may = open_text("id,town,n\nA1,Bern,1\nA2,,1\nA3,,2\nA4,Lima,2\nA5,Graz,2\n")
    june = may.refresh(file("n,town,id\n2,Lima,A4\n1,,A7\n1,,A3\n1,,A2\n1,Bern,A1\n2,Graz,A5\n"))
    june.save(tmp_path / "june.wbp")
    june = workbench.open(tmp_path / "june.wbp")

    def gaps():
        return [(f.left_open, f.flagged[0].rows.tolist()) for f in june.check() if f.kind == "gap"]

    assert gaps() == [(False, [2, 3]), (True, [4])]
    june.judge(next(finding for finding in june.check() if finding.kind == "gap"))
    assert gaps() == [(True, [4])]


def test_a_folder_that_gained_a_file_keeps_its_edits(file):
    may = workbench.open(file(MAY, "in/may.csv").parent)
    edit(may, 2, "price", "7")
    folder = file("id,town,price\nA2,Oslo,700\nA6,Graz,5\n", "in/june.csv").parent
    june = may.refresh(folder)
    rows = zip(cells(june, "file"), cells(june, "id"), cells(june, "price"), strict=True)
    assert {name: price for name, id, price in rows if id == "A2"} == {
        "may.csv": "7",
        "june.csv": "700",
    }


def test_an_sqlite_table_is_read_again_by_its_query(tmp_path):
    def run(script):
        with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as database:
            database.executescript(script)

    run("CREATE TABLE t(id, price); INSERT INTO t VALUES ('B', 700), ('C', 5), ('X', 0)")
    may = workbench.open(tmp_path / "shop.sqlite", query="SELECT * FROM t WHERE price ORDER BY id")
    edit(may, 1, "price", "7")
    may.save(tmp_path / "may.wbp")
    run("INSERT INTO t VALUES ('A', 700)")
    june = workbench.open(tmp_path / "may.wbp").refresh(tmp_path / "shop.sqlite")
    assert cells(june, "price") == ["700", "7", "5"]


def test_a_server_is_read_again_and_its_password_is_kept_nowhere(postgres, tmp_path, capsys):
    may = workbench.open(postgres, query="SELECT code, qty FROM parts ORDER BY code")
    edit(may, 1, "qty", "5")
    may.save(tmp_path / "may.wbp")
    command = ["refresh", str(tmp_path / "may.wbp"), postgres, "--save", str(tmp_path / "june.wbp")]
    reversed_rows = ["--query", "SELECT code, qty FROM parts ORDER BY code DESC"]
    assert not app([*command, *reversed_rows], standalone_mode=False)
    assert cells(workbench.open(tmp_path / "june.wbp"), "qty") == ["", "5"]
    assert not holds_password("".join(capsys.readouterr()))
    assert not holds_password((tmp_path / "june.wbp").read_bytes().decode("latin-1"))


def test_a_lookup_on_a_server_is_read_again_only_from_an_address_that_is_given(postgres, file):
    execute(postgres, "CREATE DATABASE depot")
    postgres = postgres.removesuffix("postgres") + "depot"
    execute(
        postgres,
        "CREATE TABLE parts AS VALUES ('A1', 3), ('B2', 4)",
        "CREATE TABLE bins AS SELECT 'A1' code, 'north' bin",
    )
    step = {"step": "look_up", "table": {"file": postgres, "table": "bins"}, "on": "code"}
    may = workbench.open(postgres, query="SELECT column1 code, column2 qty FROM parts")
    path = file("code,qty\nA1,3\nB2,4\n")
    local = workbench.open(path)
    for project in (may, local):
        project.apply(step)
    execute(postgres, "INSERT INTO bins VALUES ('B2', 'south')")
    stale, fresh = local.refresh(path), [may.refresh(postgres)]
    fresh.append(local.refresh(path, lookups={"bins": postgres}))
    local.refresh_lookup("bins", postgres)
    assert cells(stale, "bin") == ["north", ""]
    assert "Give its file or its address" in stale.notices[1]
    for project in (*fresh, local):
        assert cells(project, "bin") == ["north", "south"]
        project.save(saved := path.with_suffix(f".{id(project)}.wbp"))
        assert not holds_password(" ".join(project.notices) + saved.read_bytes().decode("latin-1"))


@pytest.mark.parametrize("settings", ["", "?sslmode=require"])
def test_an_address_in_place_of_a_lookups_name_is_not_quoted(file, tmp_path, capsys, settings):
    workbench.open(file(MAY, "may.csv")).save(saved := tmp_path / "may.wbp")
    address = f"postgresql://ann:hunter2@127.0.0.1/shop{settings}"
    assert app(["refresh", str(saved), str(file(MAY)), "--lookup", address], standalone_mode=False)
    said = "".join(capsys.readouterr())
    assert "address" in said
    assert "hunter2" not in said


def test_a_figure_that_recurs_by_chance_among_new_ones_is_not_the_same_record(open_text, file):
    def month(factor):
        return "shop,sales\n" + "".join(f"S{n},{n * factor}\n" for n in range(12))

    may = open_text(month(7))
    edit(may, 1, "sales", "123")
    assert cells(june := may.refresh(file(month(9))), "sales")[0] == "0"
    assert left(june) == [("S0 (row 1)", "Cannot be told from other records")]
