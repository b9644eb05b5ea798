"""Times each feature in Python, on the command line and in the window. Run nothing else meanwhile.

python -m tests.benchmarks.features [SHAPE_OR_FILE...] [--front NAME]... [--only WORD]...

A command's time is that of its whole process. The window's runs until it is at rest, with the
checks that follow a change, and has the longest stall of its event loop beside it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.shapes import SHAPES
from tests.benchmarks.timing import Stopwatch, in_own_process
from tests.private_folders import folders_within

# Other formats, and the two tables that are matched, have at most this many rows.
SOME_ROWS = 100_000
FORMATS = ("sqlite", "sav", "dta", "html", "txt")


@dataclass(frozen=True)
class Inputs:
    table: Path
    folder: Path
    # A column of a few classes, and one of varied text with three hand edits that share a pattern.
    target: str
    edits: list[dict]

    def file(self, name):
        return self.folder / name

    @property
    def stack(self):
        return [self.table, self.file("next.csv")]

    @property
    def lookup(self):
        return {"step": "join", "table": self.file("other.csv"), "match": "similar"}


def prepare(path, folder):
    """Derive next month's delivery, a table to match, other formats and a cleaned project."""
    import pyreadstat

    import workbench

    project = workbench.open(path)
    frame, columns = project.to_pandas(text=True).fillna(""), project.table.columns
    target = min(columns, key=lambda column: abs(len(column.distinct) - 3)).name
    text = max(
        columns, key=lambda c: (c.meaning.type == "text", len(c.counts) < len(c) / 2, len(c.counts))
    )
    later = frame.sample(frac=0.9, random_state=0).sort_index()
    later.loc[later.index[::20], text.name] = frame[text.name].iloc[0]
    later.to_csv(folder / "next.csv", index=False)
    some = frame.head(SOME_ROWS)
    some.to_csv(folder / "some.csv", index=False)
    other = some.sample(frac=0.7, random_state=0)
    other.assign(**{text.name: other[text.name].str[:-1]}).to_csv(folder / "other.csv", index=False)
    some = some.set_axis([f"c{number}" for number in range(some.shape[1])], axis=1)
    workbench.open(some).export(folder / "some.sqlite")
    pyreadstat.write_sav(some, folder / "some.sav")
    pyreadstat.write_dta(some, folder / "some.dta")
    some.to_html(folder / "some.html", index=False)
    (folder / "some.txt").write_text(some.to_string(index=False), "utf-8")
    edits = [
        {"step": "edit_cell", "row": row + 1, "column": text.name, "after": f"({cell})"}
        for row, cell in enumerate(frame[text.name].head(3))
    ]
    project.accept("likely")
    project.save(folder / "cleaned.wbp")
    return Inputs(path, folder, target, edits)


def in_python(inputs):
    import workbench

    warnings.simplefilter("ignore")
    file, project = inputs.file, workbench.open(inputs.table)
    yield "Open and check", lambda: workbench.open(inputs.table).check()
    project.check()
    yield "Draft rules", project.draft_rules
    yield "Find drift", lambda: workbench.open(file("next.csv")).drift(project)
    yield "Compare tables", lambda: project.diff(file("next.csv"))
    yield "Spot check", project.spot_check
    yield "Learn from three edits", lambda: [*map(project.apply, inputs.edits), project.check()]
    yield "Fix everything likely", lambda: project.accept("likely")
    companions = {"report": file("out.html"), "ledger": file("out.ledger.csv")}
    yield "Export with accounts", lambda: project.export_all(file("out.csv"), companions)
    yield "Refresh", lambda: project.refresh(file("next.csv"))
    yield "Make ready for a model", lambda: project.make_model_ready(inputs.target)
    yield "Join by similar values", lambda: workbench.open(file("some.csv")).apply(inputs.lookup)
    yield "Stack two files", lambda: workbench.open(inputs.stack)
    for ending in FORMATS:
        yield f"Open {ending}", lambda ending=ending: workbench.open(file(f"some.{ending}"))


def on_the_command_line(inputs):
    table, later, out = inputs.table, inputs.file("next.csv"), inputs.file("out.csv")
    accounts = ["--report", inputs.file("out.html"), "--ledger", inputs.file("out.ledger.csv")]
    commands = {
        "Open and check": ["check", table],
        "Draft rules": ["rules", table, "-o", inputs.file("rules.json")],
        "Find drift": ["check", later, "--like", table, "--only", "drift"],
        "Compare tables": ["diff", later, table],
        "Fix everything likely": ["clean", table, "-o", out, "--accept", "likely"],
        "Export with accounts": ["clean", table, "-o", out, "--accept", "likely", *accounts],
        "Refresh": ["refresh", inputs.file("cleaned.wbp"), later, "-o", out],
        "Make ready for a model": [
            "clean",
            table,
            "-o",
            out,
            "--model-ready",
            "--target",
            inputs.target,
        ],
        "Stack two files": ["clean", *inputs.stack, "-o", out],
        **{f"Open {end}": ["clean", inputs.file(f"some.{end}"), "-o", out] for end in FORMATS},
    }

    def run(arguments):
        command = [sys.executable, "-m", "workbench", *arguments]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        # A status of 1 says that there are findings or differences.
        assert ended.returncode <= 1, ended.stderr

    return ((name, lambda given=given: run(given)) for name, given in commands.items())


def in_the_window(inputs, user):
    def act(*steps):
        for step in steps:
            before = user.document.snapshot
            user.document.act("", lambda project, step=step: project.apply(step))
            user.settle()
            assert user.document.snapshot is not before

    def choose_file(menu, item, button=None):
        user.menu(menu, item)
        if button:
            user.click_button(button)
        user.pick_file(inputs.file("next.csv"))

    def spot_check():
        user.grid.setFocus()
        user.press("S")
        assert user.has_dialog

    def fix():
        user.menu("Clean", "Fix everything likely…")
        user.press("Return")

    def export():
        user.press("Ctrl+E")
        user.dialog.path.setText(str(inputs.file("from the window.csv")))
        user.click(user.dialog.export)
        assert inputs.file("from the window.csv").exists()

    def refresh():
        choose_file("File", "Refresh with a new file…")
        if user.has_dialog:
            user.click(user.dialog.run)
        assert user.document.project.refreshed

    def make_ready():
        act({"step": "set_meaning", "columns": inputs.target, "role": "target"})
        user.space.reveal("Ready for a model")
        user.settle()
        user.click(user.space.panels["Ready for a model"].preview)
        user.click(user.space.preview_bar.apply)
        assert user.space.panels["Ready for a model"].summary.text().startswith("Ready")

    def open_anew(*paths):
        if user.window.current:
            user.menu("File", "Close")
            if user.has_dialog:
                user.click_button("Discard")
        user.window.open_files(list(paths))
        user.settle()
        assert len(user.document.table)

    yield "Open and check", lambda: open_anew(inputs.table)
    yield "Draft rules", lambda: user.menu("Clean", "Draft rules from this table…")
    yield "Spot check", spot_check
    yield "Learn from three edits", lambda: act(*inputs.edits)
    yield "Fix everything likely", fix
    yield "Export with accounts", export
    yield "Find drift", lambda: choose_file("Review", "Find drift from an earlier delivery…")
    yield (
        "Compare tables",
        lambda: choose_file("Review", "Compare tables", "Choose the older table…"),
    )
    user.space.reveal("Problems")
    yield "Refresh", refresh
    yield "Make ready for a model", make_ready
    open_anew(inputs.file("some.csv"))
    yield "Join by similar values", lambda: act(inputs.lookup)
    yield "Stack two files", lambda: open_anew(*inputs.stack)
    for ending in FORMATS:
        yield f"Open {ending}", lambda ending=ending: open_anew(inputs.file(f"some.{ending}"))


def time_window(inputs, is_wanted):
    from PySide6.QtCore import QCoreApplication, Qt
    from PySide6.QtWidgets import QDialog

    from tests.benchmarks.event_loop import new_window
    from tests.gui.driver import Driver

    class TimedDriver(Driver):
        stall = 0

        @property
        def has_dialog(self):
            return any(each.isVisible() for each in self.window.findChildren(QDialog))

        def pump(self):
            start = time.perf_counter()
            super().pump()
            self.stall = max(self.stall, time.perf_counter() - start)

    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    user, watch, found = TimedDriver(new_window()), Stopwatch(), {}
    user.window.resize(1366, 768)
    user.settle()
    for name, work in in_the_window(inputs, user):
        if is_wanted(name) or not user.window.current:
            user.stall = 0
            watch.time(name, work)
            found[name] = f"{watch[name]:.2f} ({user.stall * 1000:.0f} ms)"
            while user.has_dialog:
                user.dialog.reject()
                user.settle()
    user.window.close_at_once()
    return found


def measure(front, inputs, words):
    def is_wanted(name):
        return not words or any(word.lower() in name.lower() for word in words)

    os.environ.update(folders_within(tempfile.mkdtemp(dir=inputs.folder)))
    if front == "window":
        return time_window(inputs, is_wanted)
    watch = Stopwatch()
    for name, work in {"python": in_python, "command": on_the_command_line}[front](inputs):
        if is_wanted(name):
            watch.time(name, work)
    return {name: f"{seconds:.2f}" for name, seconds in watch.items()}


def main():
    fronts = ("python", "command", "window")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", default=["1k", "1m"], help=", ".join(SHAPES))
    parser.add_argument("--front", action="append", choices=fronts)
    parser.add_argument("--only", action="append", default=[], help="a word of a feature's name")
    asked = parser.parse_args()
    for table in asked.tables:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{table}.csv") if table in SHAPES else Path(table).resolve()
            if table in SHAPES:
                in_own_process("shapes", "write_shape", table, path)
            inputs = in_own_process("features", "prepare", path, Path(folder))
            found = {
                front: in_own_process("features", "measure", front, inputs, asked.only)
                for front in asked.front or fronts
            }
        print(f"{path.name:26}" + "".join(f"{front:>18}" for front in found))
        for name in dict.fromkeys(name for each in found.values() for name in each):
            figures = "".join(f"{each.get(name, ''):>18}" for each in found.values())
            print(f"{name:26}{figures}", flush=True)


if __name__ == "__main__":
    main()
