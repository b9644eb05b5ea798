from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel

from tests.io.support import workbook
from workbench.report.pdf import SETTING
from workbench.transform.privacy.masking import Pseudonymise

PEOPLE = "name,city\nAda, Rome\nBo,Oslo\nCy,Oslo\n"


def tick(user, box):
    user.click(box, QPoint(8, box.height() // 2))


def written(folder):
    return sorted(path.name.removeprefix("table_clean") for path in folder.glob("table_clean*"))


def test_further_files_are_one_click_away_and_the_note_is_kept(user_with, tmp_path):
    user = user_with(PEOPLE)
    user.press("Ctrl+E")
    dialog = user.dialog
    assert [n for n, box in dialog.ticks.items() if box.isVisible()] == ["report", "pdf", "ledger"]
    user.click(dialog.more)
    tick(user, dialog.ticks["marked"])
    user.click(dialog.more)
    assert "1 chosen" in dialog.more.text()
    user.type("From the front desk", dialog.note)
    user.press("Return")
    assert written(tmp_path) == [".csv", ".ledger.csv", ".marked.xlsx", ".report.html"]
    assert "From the front desk" in (tmp_path / "table_clean.report.html").read_text("utf-8")
    user.press("Ctrl+E")
    assert user.dialog.note.text() == "From the front desk"


def test_after_a_privacy_step_the_ledger_must_be_asked_for(user_with, tmp_path):
    user = user_with(PEOPLE)
    user.document.apply(Pseudonymise(columns="name"))
    user.settle()
    user.press("Ctrl+E")
    assert "ledger is left out" in user.dialog.privacy.text()
    user.click(user.dialog.export)
    assert written(tmp_path) == [".csv", ".report.html"]
    user.press("Ctrl+E")
    tick(user, user.dialog.ticks["ledger"])
    assert "show the values that you hid" in user.dialog.privacy.text()
    user.click(user.dialog.export)
    user.click_button("Replace")
    assert "can be read in table_clean.ledger.csv" in user.window.messages.text


def test_without_a_browser_the_pdf_cannot_be_ticked(user_with, tmp_path, monkeypatch):
    monkeypatch.setenv(SETTING, str(tmp_path / "no browser"))
    user = user_with(PEOPLE)
    user.press("Ctrl+E")
    assert not user.dialog.ticks["pdf"].isEnabled()
    assert "choose Print" in user.dialog.ticks["pdf"].toolTip()


def test_a_bare_name_goes_beside_the_source(user_with, tmp_path):
    user = user_with("a\n1\n")
    user.press("Ctrl+E")
    user.type("~draft", user.dialog.path)
    user.click(user.dialog.export)
    assert (tmp_path / "~draft.csv").is_file()


def test_a_preview_that_is_not_applied_is_pointed_out(user_with):
    user = user_with("town\n" + "Rome\n" * 9 + " Rome\n")
    user.menu("Clean", "Fix everything sure…")
    user.press("Ctrl+E")
    assert any("not applied" in text.text() for text in user.dialog.findChildren(QLabel))
    user.press("Esc")


def test_a_workbook_with_other_sheets_is_not_replaced(user_with, tmp_path):
    (path := tmp_path / "book.xlsx").write_bytes(data := workbook(May=[["a"]], June=[["b"]]))
    user = user_with(PEOPLE)
    user.press("Ctrl+E")
    user.type(str(path), user.dialog.path)
    user.click(user.dialog.export)
    user.click_button("Replace")
    assert "“May” and “June” would be lost" in user.window.messages.text
    assert path.read_bytes() == data


def test_the_rows_shown_go_out_in_their_order_and_never_over_the_source(user_with, tmp_path):
    user = user_with(PEOPLE)
    user.press("Ctrl+F")
    user.type("Oslo")
    user.press("Return")
    for _ in range(2):
        user.click_header("name")
    for is_over_the_source in (False, True):
        user.press("Ctrl+E")
        user.choose(user.dialog.scope, "Only the 2 shown")
        if is_over_the_source:
            user.type("table.csv", user.dialog.path)
        user.click(user.dialog.export)
    assert "is the source file" in user.window.messages.text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["table.csv", "table_extract.csv"]
    assert (tmp_path / "table_extract.csv").read_text("utf-8") == "name,city\nCy,Oslo\nBo,Oslo\n"
    assert (tmp_path / "table.csv").read_text("utf-8") == PEOPLE
