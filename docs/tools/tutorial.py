"""Does what docs/tutorial.md says, for its test and its screenshots."""


def walk(user, destination):
    """Yields a name at each moment that the page describes."""
    yield "welcome"
    user.click(user.window.welcome.samples[0])
    user.click_cell(3, "city")
    yield "problem"
    user.click_button("Accept")
    user.click_button("Fix everything sure…")
    yield "preview"
    user.click_button("Apply")
    user.click_cell(10, "systolic_bp")
    yield "outlier"
    user.click_button("Genuine")
    user.menu("Clean", "Review duplicates…")
    yield "duplicates"
    user.click_button("Merge this group")
    user.click_button("Close")
    yield "likely"
    user.click_button("Fix everything likely…")
    user.click_button("Apply")
    user.click_button("Export…")
    user.type(str(destination), user.dialog.path)
    yield "export"
    user.click_button("Export")
    yield "exported"


def walk_next_month(user, next_file):
    """The same for docs/next-month.md."""
    user.click(user.window.welcome.samples[-1])
    for level in ("sure", "likely"):
        user.click_button(f"Fix everything {level}…")
        user.click_button("Apply")
    user.click_cell(4, "Amount")
    user.press("F2")
    user.type("480")
    user.press("Return")
    user.click_cell(9, "Amount")
    user.click_button("Genuine")
    user.menu("Clean", "Look up in a table…")
    user.choose(user.space.step.form.editors["table"].known, "Cost centres")
    yield "look-up"
    user.click_button("Apply")
    user.click_cell(1, "Department")
    user.menu("Clean", "Group and summarise…")
    figure = user.space.step.form.editors["summaries"].records[0].form.editors
    user.choose(figure["summary"], "Sum")
    user.choose(figure["column"], "Amount")
    yield "summary-form"
    user.click_button("Keep beside the table")
    yield "january"
    user.menu("File", "Refresh with a new file…")
    user.pick_file(next_file)
    yield "refresh"
    user.click_button("Refresh", user.dialog)
    yield "february"
