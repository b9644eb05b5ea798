"""Choosing one of a file's tables in the reading dialog."""


def test_another_table_is_chosen_from_the_notice(user_with):
    user = user_with("Town,County,Homes\nEly,Fen,12\nEye,Wold,31\n\nItem,Qty\nbolt,4\nnut,7\n")
    assert user.column("Town") == ["Ely", "Eye"]
    user.click_button("Change…")
    dialog = user.dialog
    user.choose(dialog.form.editors["table"], "2: Item, Qty")
    user.click(dialog.read)
    assert user.column("Item") == ["bolt", "nut"]
