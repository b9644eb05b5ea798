"""One PostgreSQL server on loopback, which all the processes of a test run share."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "Xv9yu@Kt4yu/Wm2yu#Rb8yu?Zq7yu"
# The process that leads the run sets this, and xdist's workers inherit it.
_HOME = "WORKBENCH_TEST_POSTGRES"
_SHOP = """
CREATE TABLE parts (code text PRIMARY KEY, qty int, price numeric(8, 2), sold date);
INSERT INTO parts VALUES ('NA', NULL, 1250.00, NULL), ('007', 4, 2.50, '2026-03-01');
CREATE SCHEMA stock;
CREATE VIEW stock."Odd ""name" AS SELECT n FROM generate_series(1, 300) n;
CREATE SEQUENCE tickets
"""
_PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=Path()).parent


def reserve():
    os.environ[_HOME] = tempfile.mkdtemp(prefix="workbench-postgres-")


def release():
    home = Path(os.environ.pop(_HOME))
    if (home / "data" / "postmaster.pid").exists():
        _run(home, "pg_ctl", "stop", "--mode=immediate")
    shutil.rmtree(home)


def address():
    """Start the server unless it runs."""
    if sys.platform != "linux" or not (_PROGRAMS / "initdb").exists():
        pytest.skip("PostgreSQL is not installed (apt-get install postgresql).")
    import fcntl

    home = Path(os.environ[_HOME])
    with (home / "port").open("a+") as note:
        fcntl.flock(note, fcntl.LOCK_EX)
        if not (home / "port").read_text("utf-8"):
            note.write(str(_start(home)))
    return _address((home / "port").read_text("utf-8"))


def execute(address, *statements):
    from adbc_driver_postgresql.dbapi import connect

    escaped = address.replace(PASSWORD, quote(PASSWORD, safe=""))
    with connect(escaped, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def holds_password(text):
    """Whether any piece of the password is in the text."""
    return any(piece in text for piece in re.split(r"\W", PASSWORD))


def _address(port):
    return f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _start(home):
    if os.geteuid() == 0:
        shutil.chown(home, "postgres")
    (home / "password").write_text(PASSWORD)
    (home / "password").chmod(0o644)
    account = ("--username=ann", "--pwfile=password", "--auth=scram-sha-256")
    _run(home, "initdb", *account, "--encoding=UTF8", "--no-locale", "--no-sync")
    number = free_port()
    settings = f"-h 127.0.0.1 -p {number} -k '' -F -c shared_buffers=16MB -c jit=off"
    _run(home, "pg_ctl", "start", "--log=log", f"--options={settings}")
    execute(_address(number), *_SHOP.split(";"))
    return number


def _run(home, program, *arguments):
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    command = [_PROGRAMS / program, "--pgdata=data", *arguments]
    subprocess.run(command, cwd=home, user=user, stdout=subprocess.DEVNULL, check=True)
