"""Joining by similar values in the window, and reviewing what was matched."""

from workbench.gui.features.matches import shown_chance

OURS = "country,sales\nIran,1\nSpain,2\nItly,3\nHolland,4\nItly,5\nKenya,6\n"
THEIRS = "country,capital\nIraq,Baghdad\nSpain,Madrid\nItaly,Rome\nNetherlands,Amsterdam\n"


def listed_keys(dialog):
    model = dialog.model
    return [model.index(row, 0).data() for row in range(model.rowCount())]


def test_only_a_pair_that_is_joined_shows_90_percent():
    assert list(map(shown_chance, (0.7, 0.899, 0.9))) == ["70%", "89%", "90%"]


def test_doubtful_pairs_are_decided_from_the_keyboard(user_with, tmp_path):
    user = user_with(OURS)
    (tmp_path / "capitals.csv").write_text(THEIRS)
    user.menu("Clean", "Look up in a table…")
    editors = user.space.step.form.editors
    user.click(editors["table"].choose)
    user.pick_file(tmp_path / "capitals.csv")
    user.choose(editors["match"], "Similar values")
    assert "3 rows have a doubtful match" in user.space.step.notes.text()
    user.click(user.space.step.apply)
    assert user.column("capital") == ["", "Madrid", "", "", "", ""]

    user.menu("Clean", "Review matches…")
    dialog = user.dialog
    assert sorted(listed_keys(dialog)) == ["Iran", "Itly"]
    for key in listed_keys(dialog):
        user.press("G" if key == "Iran" else "A")
    user.press("Ctrl+Tab")
    assert sorted(listed_keys(dialog)) == ["Holland", "Iran", "Kenya"]
    for _ in range(listed_keys(dialog).index("Holland")):
        user.press("N")
    user.press("/")
    user.type("nether")
    user.press("Return")
    user.press("1")
    assert user.column("capital") == ["", "Madrid", "Rome", "Amsterdam", "Rome", ""]
    user.click(dialog.undo)
    assert user.column("capital")[3] == ""


def test_a_join_on_equal_keys_lists_every_unmatched_key(user_with, tmp_path):
    user = user_with(OURS)
    (path := tmp_path / "capitals.csv").write_text(THEIRS)
    user.document.act("", lambda p: p.apply({"step": "join", "table": path, "on": "country"}))
    user.settle()
    user.menu("Clean", "Review matches…")
    assert listed_keys(user.dialog) == ["Iran", "Itly", "Holland", "Kenya"]
    assert user.dialog.model.index(1, 1).data() == "2"
    user.press("Ctrl+Tab")
    assert listed_keys(user.dialog) == ["Iraq", "Italy", "Netherlands"]
