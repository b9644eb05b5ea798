import pytest

from tests.doubting import COLUMNS, WORDS, install_the_only_check
from tests.gui.reviewing import csv_of, in_hand


@pytest.fixture
def doubter(user_with, monkeypatch):
    install_the_only_check(monkeypatch)
    user = user_with(csv_of(**COLUMNS))
    user.click_item(user.space.panels["Problems"].list, "Doubted", "possible · has a fix · tree")
    return user


def test_accepting_raises_the_rest_and_the_review_stays_with_them(doubter):
    user = doubter
    assert user.shown_rows == list(range(3, 11))
    for _ in range(3):
        user.press("A")
    assert user.shown_rows == list(range(6, 13))
    assert user.space.inspector.odds.text().endswith("by your decisions")
    # The buttons keep the room to show their keys.
    assert user.space.inspector.edit.width() == user.space.inspector.edit.sizeHint().width()
    while user.space.review.hit:
        user.press("A")
    assert user.column("tree")[2:12] == WORDS[2:12]


def test_three_rejections_set_the_rest_aside_and_a_click_brings_them_back(doubter):
    user, panel = doubter, doubter.space.panels["Problems"]
    user.press("G")
    user.press("G")
    assert not panel.bring_back.isVisible()
    user.press("G")
    assert in_hand(user) is None
    assert user.space.review.notice == "Set aside 5 other cells like those that you turned down."
    assert not user.look(9, "tree").mark
    user.click(panel.bring_back)
    assert user.look(9, "tree").mark
    assert not panel.bring_back.isVisible()
