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
