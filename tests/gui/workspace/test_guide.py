from PySide6.QtGui import QDesktopServices

TIDY = "name,age\nAda,31\nBo,42\nCy,31\n"


def test_the_guide_leads_to_the_report(user_with, new_window, tmp_path, monkeypatch):
    user = user_with("town\n" + "Rome\nOslo\n" * 20 + " Rome\nROME\nOSLO\n")
    user.menu("Help", "Guide")
    guide = user.space.guide

    def follow(title):
        assert guide.title.text() == title
        user.click(guide.next)

    follow("Look at a problem")
    follow("Fix what is sure")
    assert guide.title.text() == "Look over the change"
    assert "Apply" in guide.advice.text()
    user.press("Return")
    follow("Decide one yourself")
    user.press("A")
    follow("Fix what is likely")
    user.press("Return")
    follow("Export")
    user.type(str(tmp_path / "clean.csv"), user.dialog.path)
    user.click(user.dialog.export)
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    follow("That is the whole job")
    assert [url.toLocalFile() for url in opened] == [(tmp_path / "clean.report.html").as_posix()]
    assert (tmp_path / "clean.report.html").is_file()
    assert not new_window().window.preferences.wants_guide


def test_it_follows_what_is_done_without_it_and_what_is_undone(user_with):
    user = user_with("town\n" + "Rome\nOslo\n" * 20 + " Rome\n")
    guide = user.space.guide
    assert not guide.isVisible()
    user.menu("Help", "Guide")
    user.click_cell(2, "town")
    assert guide.title.text() == "Look at a problem"
    user.click_cell(41, "town")
    assert guide.title.text() == "Fix what is sure"
    user.press("A")
    assert guide.title.text() == "Export"
    user.press("Ctrl+Z")
    assert guide.title.text() == "Fix what is sure"


def test_with_nothing_to_fix_it_goes_straight_to_the_export(user_with):
    user = user_with(TIDY)
    user.menu("Help", "Guide")
    assert user.space.guide.title.text() == "Export"


def test_it_stays_dismissed_until_it_is_asked_for(user, new_window):
    user.click(user.window.welcome.samples[1])
    user.click(user.space.guide.dismiss)
    assert not user.space.guide.isVisible()
    user.menu("File", "Close")
    later = new_window()
    later.click(later.window.welcome.samples[1])
    assert not later.space.guide.isVisible()
    later.menu("File", "Close")
    later.menu("Help", "Guide")
    assert later.space.guide.isVisible()
