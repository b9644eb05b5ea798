import sys
import traceback
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.io.support import rows_of
from tests.postgres_server import PASSWORD, free_port, holds_password
from workbench import progress
from workbench.__main__ import main
from workbench.errors import CancelledError, WorkbenchError
from workbench.io.databases.address import Address
from workbench.project.companions import COMPANIONS

PARTS = [
    ["code", "qty", "price", "sold"],
    ["007", "4", "2.50", "2026-03-01"],
    ["NA", "", "1250.00", ""],
]


def refusal(origin, **reading):
    with pytest.raises(WorkbenchError) as error:
        workbench.open(origin, **reading)
    assert not holds_password("".join(traceback.format_exception(error.value)))
    return str(error.value)


def test_a_table_comes_in_the_order_of_its_key(postgres):
    project = workbench.open(postgres, table="public.parts")
    assert rows_of(project) == PARTS
    assert project.to_pandas()["price"].sum() == 1252.5
    assert project.source.account == ("PostgreSQL on 127.0.0.1", "table “parts”")
    assert len(workbench.open(postgres, table='stock.Odd "name').table) == 300


def test_values_of_every_type_keep_their_text(postgres):
    values = {
        "numeric": "12345678901234567890.123456789000",
        "int8": "9007199254740993",
        "float4": "0.1",
        "float8": "nan",
        "bool": "true",
        "date": "infinity",
        "timestamp": "2026-03-01 10:00:00.000001",
        "timestamptz": "2026-03-01 10:00:00Z",
        "time": "24:00:00",
        "interval": "1 mon 2 days",
        "inet": "127.0.0.1",
        "int[]": "{1,NULL}",
        "jsonb": '{"a": 1.10}',
        "bytea": "\\xff00",
        "text": " é;\n",
    }
    cells = ", ".join(f"'{value}'::{kind}" for kind, value in values.items())
    query = f"SELECT {cells} UNION ALL SELECT {', '.join(['NULL'] * len(values))}; -- all types"
    assert rows_of(workbench.open(postgres, query=query))[1:] == [
        list(values.values()),
        [""] * len(values),
    ]


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        ({}, "choose a table, or give a query. It has “parts” and “stock.Odd"),
        ({"query": "SELECT size FROM parts"}, 'says: column "size" does not exist.'),
        ({"query": "DELETE FROM parts"}, "would change the database"),
        ({"query": "DELETE FROM parts RETURNING code"}, "would change the database"),
        ({"query": "WITH d AS (DELETE FROM parts RETURNING 1) TABLE d"}, "would change the data"),
        ({"query": "SELECT nextval('tickets')"}, "would change the database"),
        ({"query": "COMMIT; DELETE FROM parts"}, "multiple commands"),
        ({"query": "SELECT 1 / (3 - n) FROM generate_series(1, 5) n"}, "says: division by zero."),
        ({"query": "SELECT pg_terminate_backend(pg_backend_pid())"}, "connection was lost"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(postgres, reading, cause):
    assert cause in refusal(postgres, **reading)
    assert rows_of(workbench.open(postgres, table="parts")) == PARTS


def test_a_failed_connection_names_the_cause(postgres):
    port = Address.parse(postgres).port
    assert "password authentication failed" in refusal(postgres.replace(PASSWORD, PASSWORD * 2))
    assert "asks for a password" in refusal(postgres.replace(f":{PASSWORD}", ""))
    assert 'database "postgres2" does not exist' in refusal(postgres + "2")
    assert "Connection refused" in refusal(postgres.replace(port, str(free_port())))


def test_the_password_may_come_from_the_environment(postgres, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert rows_of(workbench.open(postgres.replace(f":{PASSWORD}", ""), table="parts")) == PARTS


def test_cancelling_stops_the_query_on_the_server(postgres):
    def is_asleep():
        query = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        with progress.watched_by(None):
            return len(workbench.open(postgres, query=query).table)

    def cancel(_):
        if is_asleep():
            raise CancelledError

    with pytest.raises(CancelledError), progress.watched_by(cancel):
        workbench.open(postgres, query="SELECT pg_sleep(60)")
    assert any(not is_asleep() for _ in range(100))


def test_the_password_is_in_nothing_that_is_written(postgres, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["workbench", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    beside = [f"--with={name}" for name in COMPANIONS if name not in ("pdf", "ledger")]
    assert run("clean", postgres, "--table=parts", "-o", "o.csv", "--ledger=l.csv", *beside) == 0
    assert run("verify", postgres, "l.csv", "o.csv") == 0
    assert run("check", "o.csv", postgres) == 2
    assert run("check", "o.csv", "--rules", postgres) == 2
    assert run("clean", "o.csv", "-o", postgres) == 2
    assert run("batch", "o.recipe.json", postgres, "-o", "out") == 2
    (project := workbench.open(postgres, table="parts")).save("kept.wbp")
    written = [path.read_bytes().decode("latin-1") for path in Path().iterdir()]
    written += [*capsys.readouterr(), repr(project.source), str(project.source_bytes())]
    with pytest.raises(WorkbenchError, match="A file is needed"):
        project.export(postgres)
    assert len(written) > 10
    assert not any(map(holds_password, written))


def test_a_project_opens_without_loading_the_driver(postgres, tmp_path, monkeypatch):
    workbench.open(postgres, table="parts").save(tmp_path / "kept.wbp")
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql.dbapi", None)
    project = workbench.open(tmp_path / "kept.wbp")
    project.check()
    assert rows_of(project) == PARTS
    assert project.source.origin == (postgres.replace(f":{PASSWORD}", ""),)
    with pytest.raises(ImportError):
        workbench.open(postgres)


@pytest.mark.parametrize(
    "form",
    [
        "mysql://ann:{}@127.0.0.1/shop",
        "postgresql://ann:{}@127.0.0.1:port/shop",
        "host=127.0.0.1 password={}",
    ],
)
def test_another_kind_of_address_is_refused_without_being_quoted(form):
    assert "in the form postgresql://" in refusal(form.format(PASSWORD))
    assert "in the form postgresql://" in refusal(Path(form.format(PASSWORD)))


@given(st.text("aZ9@:/?#&=+ é'", min_size=1), st.booleans())
def test_an_address_gives_up_any_password_as_it_was_pasted_or_escaped(password, is_escaped):
    written = quote(password, safe="") if is_escaped else password
    address = Address.parse(f"postgres://me@corp:{written}@[::1]:6543/my%20shop?sslmode=require")
    assert address.secrets == {"password": password}
    assert str(address) == "postgresql://me%40corp@[::1]:6543/my%20shop?sslmode=require"
    assert Address.parse(address.with_secrets()) == address


def test_a_lookup_table_can_come_from_the_server(postgres, open_text, tmp_path):
    project = open_text("code,n\n007,1\n")
    step = {"step": "look_up", "table": {"file": postgres, "table": "parts"}, "on": "code"}
    project.apply(step)
    assert project.to_pandas()["qty"].tolist() == [4]
    project.save(saved := tmp_path / "work.wbp")
    with pytest.raises(WorkbenchError) as refusal:
        project.apply(step | {"on": (), "tables": step["table"]})
    shown = "".join(traceback.format_exception(refusal.value))
    assert not holds_password(shown + saved.read_text("latin-1") + str(project.recipe().to_json()))
