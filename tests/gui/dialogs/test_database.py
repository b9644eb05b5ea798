import sqlite3
from contextlib import closing

from PySide6.QtWidgets import QLabel

from tests.postgres_server import PASSWORD, holds_password


def words(dialog):
    return " ".join(each.text() for each in dialog.findChildren(QLabel) if each.isVisible())


def test_a_table_of_an_sqlite_file_is_chosen_and_then_changed_for_a_query(user, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as database:
        database.executescript(
            "CREATE TABLE bins (n); CREATE TABLE parts (code);INSERT INTO parts VALUES ('a'), ('b')"
        )
    user.open(path)
    dialog = user.dialog
    assert dialog.account.text() == "0 rows, read as SQLite, table “bins”"
    dialog.tables.setCurrentRow(1)
    user.settle()
    user.click(dialog.read)
    assert user.column("code") == ["a", "b"]

    user.click_button("Change…")
    dialog = user.dialog
    assert dialog.tables.currentItem().text() == "parts"
    dialog.query.setPlainText("DELETE FROM parts")
    user.click(dialog.run)
    assert "would change the database" in words(dialog)
    assert not dialog.read.isEnabled()
    dialog.query.setPlainText("SELECT * FROM parts WHERE code > 'a'")
    user.click(dialog.run)
    user.click(dialog.read)
    assert user.column("code") == ["b"]


def test_a_server_is_reached_only_on_request_and_its_password_is_not_kept(user, postgres, tmp_path):
    user.click_button("PostgreSQL…")
    dialog = user.dialog
    dialog.address.setText(postgres.replace(PASSWORD, PASSWORD * 2))
    user.click(dialog.connect_button)
    assert "password authentication failed" in words(dialog)
    assert not holds_password(dialog.address.text() + words(dialog))
    dialog.password.setText(PASSWORD)
    user.click(dialog.connect_button)
    dialog.tables.setCurrentRow(1)
    user.settle()
    assert dialog.account.text().startswith("The first 100 rows")
    user.click(dialog.read)
    assert len(user.document.table) == 300
    assert user.window.preferences.database == postgres.replace(f":{PASSWORD}", "")

    user.click_button("Change…")
    assert "Not connected" in words(user.dialog)
    assert (user.dialog.tables.count(), user.dialog.password.text()) == (0, "")
    user.dialog.reject()

    user.menu("File", "Refresh from the same place…")
    dialog = user.dialog
    dialog.password.setText(PASSWORD)
    user.click(dialog.connect_button)
    user.click(dialog.read)
    assert not holds_password(words(user.dialog))
    user.click_button("Refresh", user.dialog)
    assert "300 the same" in user.document.project.refreshed.overview


def test_a_lookup_table_comes_from_a_server_and_is_read_from_there_again(user_with, postgres):
    def connect():
        user.dialog.address.setText(postgres)
        user.click(user.dialog.connect_button)

    user = user_with("code,bin\n007,a\nNA,b\n")
    user.menu("Clean", "Look up in a table…")
    user.click(user.space.step.form.editors["table"].server)
    connect()
    user.click(user.dialog.read)
    user.click(user.space.step.apply)
    assert user.column("price") == ["2.50", "1250.00"]

    tabs = user.space.tables
    user.click(tabs.bar, tabs.bar.tabRect(1).center())
    user.click_button("Read it from PostgreSQL…", tabs)
    connect()
    user.dialog.query.setPlainText("SELECT code, qty, 2 * price AS price, sold FROM parts")
    user.click(user.dialog.run)
    user.click(user.dialog.read)
    assert user.column("price") == ["5.00", "2500.00"]
    project = user.document.project
    assert not holds_password(f"{project.lookups} {words(user.window)}")


def test_a_lookup_table_is_chosen_among_those_of_an_sqlite_file(user_with, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as database:
        database.executescript(
            "CREATE TABLE bins (n); CREATE TABLE parts (code, name);"
            "INSERT INTO parts VALUES ('a', 'axle'), ('b', 'bolt')"
        )
    user = user_with("code,qty\nb,1\na,2\n")
    user.menu("Clean", "Look up in a table…")
    user.click(user.space.step.form.editors["table"].choose)
    user.pick_file(path)
    user.dialog.tables.setCurrentRow(1)
    user.settle()
    user.click(user.dialog.read)
    user.click(user.space.step.apply)
    assert user.column("name") == ["bolt", "axle"]
