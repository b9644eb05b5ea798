"""The package in the guide is installed and used. Each test runs in processes of its own, since
what is registered stays registered."""

import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox, QLabel

import workbench
from workbench.declarations import Declared
from workbench.engine.finding import Finding, Flagged
from workbench.engine.verdicts import Judged, verdicts_on
from workbench.errors import WorkbenchError
from workbench.gui.forms.form import Form

ROOT = Path(__file__).parent.parent
GUIDE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("## Extending")[2]
BLOCKS = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", GUIDE))
CLEANED = "part,item\nA104,bolt\nB220,washer\nC317,hinge\nD451,bracket\n"

WINDOW = """
from pathlib import Path
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QApplication
from tests.gui.driver import Driver
from workbench.gui.application import start_window

QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
user = Driver(start_window(QApplication([])))
user.settle()

def message():
    from PySide6.QtWidgets import QLabel
    assert user.window.messages.isVisible()
    return " ".join(label.text() for label in user.window.messages.findChildren(QLabel))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    package, site = tmp_path_factory.mktemp("package"), tmp_path_factory.mktemp("site")
    (package / "pyproject.toml").write_text(BLOCKS["toml"])
    (package / "workbench_parts.py").write_text(BLOCKS["python"])
    install = ["pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", *install, "--target", site, package], check=True)
    return site


@pytest.fixture
def python(installed, tmp_path):
    """Run Python where the guide's package, and any that `add_package` made, is installed."""
    (tmp_path / "stock.pairs").write_text(BLOCKS["text"])
    folders = os.pathsep.join(map(str, (installed, tmp_path / "site", ROOT)))

    def python(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": folders, "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return python


@pytest.fixture
def script(python, tmp_path):
    def script(*parts):
        (tmp_path / "script.py").write_text("\n".join(map(textwrap.dedent, parts)), "utf-8")
        return python("script.py")

    return script


@pytest.fixture
def add_package(tmp_path):
    def add_package(name, code):
        (about := tmp_path / "site" / f"{name}-1.0.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (about / "entry_points.txt").write_text(f"[workbench]\n{name} = {name}\n")
        module = f"from workbench.extending import *\n{textwrap.dedent(code)}"
        (tmp_path / "site" / f"{name}.py").write_text(module)

    return add_package


def a_step(id):
    return f"""
class Mine(Step):
    id, title, icon, menu = {id!r}, "My step", "no-such-icon", ("Clean", "Mine")
    def apply(self, table, learned): return table.with_columns(table.columns[:1])
    def describe(self): return "Kept the first column"
"""


def test_the_commands_of_the_guide_use_its_reader_check_and_step(python, tmp_path):
    for command in BLOCKS["sh"].splitlines():
        python("-m", *shlex.split(command))
    assert (tmp_path / "clean.csv").read_text("utf-8") == CLEANED
    assert [part.read_text("utf-8") for part in (tmp_path / "out/data").iterdir()] == [CLEANED]
    (step,) = json.loads((tmp_path / "stock.json").read_text("utf-8"))["steps"]
    assert (step["step"], step["from_package"]) == ("remove_label", "workbench-parts")
    python("-m", "workbench", "verify", "stock.pairs", "out/ledgers", "out/data")


def test_semantic_types_are_recognised_checked_and_standardised(script, add_package):
    add_package(
        "trees",
        """
def trees():
    names = Names()
    for name in ("Birch", "Chestnut", "Sycamore", "Willow"):
        names.declare(name, name=name)
    return names
semantic_type(__name__, Vocabulary(id="tree", title="tree", noun="a tree", load=trees))
""",
    )
    script(
        """
        import pandas, workbench
        shelves = ["B-07-3", "a-12-1", "F-30-5", "F-30-9"]
        woods = ["Birch", "Willow", "Chestnut", "Sycamoer"]
        project = workbench.open(pandas.DataFrame({"a": shelves, "b": woods}))
        found = project.findings().fillna({"suggestion": ""})
        assert {("F-30-9", ""), ("Sycamoer", "Sycamore")} <= set(zip(found.value, found.suggestion))
        project.apply({"step": "standardise_codes", "columns": ["a"], "kind": "shelf"})
        assert project.to_pandas()["a"][1] == "A-12-1"
        """
    )


def test_the_window_uses_them_and_its_project_names_the_package_where_it_is_absent(
    script, tmp_path
):
    script(
        WINDOW,
        """
        user.menu("File", "Open…")
        assert "*.pairs" in user.dialog.nameFilters()[0]
        user.pick_file(Path("stock.pairs").resolve())
        found = [f for f in user.document.problems.findings if f.title == "Labelled part numbers"]
        assert [(f.count, f.check) for f in found] == [(2, "workbench_parts.labelled_parts")]
        user.click_cell(1, "part")
        user.menu("Clean", "Remove a label…")
        user.press("Return")
        assert user.column("part") == ["A104", "B220", "C317", "D451"]
        project = user.document.project
        project.save("stock.wbp")
        project.save_recipe("stock.json")
        user.window.close_at_once()
        """,
    )
    stored = (tmp_path / "stock.wbp").read_bytes()
    (tmp_path / "other.csv").write_text("part,item\nPN-E5,nut\n")
    absent = "^The step “remove_label” comes from the package “workbench-parts”, which is not inst"
    with pytest.raises(WorkbenchError, match=absent):
        workbench.open(tmp_path / "stock.wbp")
    with pytest.raises(WorkbenchError, match=absent):
        workbench.open(tmp_path / "other.csv").replay(tmp_path / "stock.json")
    assert (tmp_path / "stock.wbp").read_bytes() == stored

    script("""
        import workbench
        workbench.open("stock.wbp").export("clean.csv")
        other = workbench.open("other.csv")
        other.replay("stock.json")
        other.export("other_clean.csv")
    """)
    assert (tmp_path / "clean.csv").read_text("utf-8") == CLEANED
    assert (tmp_path / "other_clean.csv").read_text("utf-8") == "part,item\nE5,nut\n"


def test_workers_find_the_package_and_are_refused_without_it(script, tmp_path):
    script("""
        import gzip, zipfile
        from pathlib import Path
        import pytest
        from tests.batch.test_cluster import start_cluster
        from workbench import WorkbenchError
        from workbench.batch.running import run_batch

        def uninstall():
            from workbench.registry import _extension_modules
            _extension_modules().clear()

        if __name__ == "__main__":
            from distributed import Client
            Path("a.pairs.gz").write_bytes(gzip.compress(Path("stock.pairs").read_bytes()))
            with zipfile.ZipFile("b.zip", "w") as archive:
                archive.writestr("about.md", "Our stock")
                archive.write("stock.pairs")
            recipe = {"steps": [{"step": "remove_label", "columns": ["part"]}]}
            with start_cluster(Path("workers"), n_workers=1) as cluster, Client(cluster) as client:
                run_batch(recipe, ["a.pairs.gz", "b.zip"], "out", cluster.scheduler_address)
                client.run(uninstall)
                with pytest.raises(WorkbenchError, match="lacks the package workbench-parts"):
                    run_batch(recipe, ["b.zip"], "again", cluster.scheduler_address)
    """)
    assert [part.read_text("utf-8") for part in (tmp_path / "out/data").iterdir()] == [CLEANED] * 2


def test_steps_that_learn_or_compare_rows_are_written_as_the_guide_says(script):
    script("""
        from pathlib import Path
        import pyarrow as pa, pytest, workbench
        from workbench.batch.running import run_batch
        from workbench.extending import *

        class Pad(ColumnsStep):
            id, title = "pad_to_longest", "Pad"
            def fit(self, table):
                return {n: max(map(len, table[n].distinct.to_pylist())) for n in self.columns}
            def apply(self, table, learned):
                for name, width in learned.items():
                    text = [value.ljust(width, "_") for value in table[name].distinct.to_pylist()]
                    table = table.replacing(table[name].rewritten(pa.array(text)))
                return table
            def column_use(self): return ColumnUse(estimated=self.columns)
            def describe(self): return "Padded"

        class DropFirst(Step):
            id, title = "drop_first", "Drop the first row"
            def apply(self, table, learned): return table.without_rows([0])
            def partitioning(self): return WholeTable()
            def describe(self): return "Dropped the first row"

        project = workbench.open("stock.pairs")
        project.apply({"step": "pad_to_longest", "columns": ["item"]})
        Path("new.pairs").write_text("part=E5;item=nut")
        run_batch(project.recipe(), ["new.pairs"], "out")
        assert next(Path("out/data").iterdir()).read_text("utf-8").split()[1] == "E5,nut____"
        project.apply(DropFirst())
        assert project.table.rows.ids.tolist() == [2, 3, 4]
        project.report("report.html")
        project.save("stock.wbp")
        assert len(workbench.open("stock.wbp").steps) == 2
        with pytest.raises(WorkbenchError, match="Dropped the first row|Drop the first row"):
            run_batch(project.recipe(), ["new.pairs"], "refused")
    """)


def test_a_step_that_learns_what_cannot_be_saved_is_refused(script):
    script("""
        import numpy as np, pytest, workbench
        from workbench.extending import *

        class Remember(Step):
            id, title = "remember", "Remember"
            def fit(self, table): return {"value": value}
            def apply(self, table, learned): return table.without_rows([0])
            def describe(self): return "Remembered"

        project = workbench.open("stock.pairs")
        for value in (np.int64(3), float("nan"), {"a", "b"}):
            with pytest.raises(WorkbenchError, match="Remember failed.*JSON"):
                project.apply(Remember())
        project.save("stock.wbp")
        assert workbench.open("stock.wbp").steps == []
    """)


def test_a_parameter_without_a_title_is_labelled_by_its_name(qtbot):
    class Untitled(Declared):
        fault_code: str
        keep_first: bool = False

    qtbot.addWidget(form := Form(Untitled, {}))
    assert "Fault code" in [label.text() for label in form.findChildren(QLabel)]
    assert [box.text() for box in form.findChildren(QCheckBox)] == ["Keep first"]


def test_a_repeated_id_is_refused_even_before_ours_are_loaded(script):
    script(f"""
        import pytest
        from workbench.extending import *

        def taken(id, owner="Workbench"):
            return pytest.raises(WorkbenchError, match=f"“{{id}}”.* already taken by {{owner}}")

        for ending in (".CSV", ".zip", ".wbp"):
            with taken(ending.lower()):
                reader("mine", ".mine", ending)(lambda file: {{}})
        with taken("exact_duplicates"):
            @table_check("duplicate")
            def exact_duplicates(table): ...
        with taken("trim"):
            exec({a_step("trim")!r})

        from workbench.engine.step import STEPS
        from workbench.io.reader_registry import READERS
        assert STEPS["trim"].__module__.startswith("workbench.") and ".mine" not in READERS
        with taken("remove_label", "workbench-parts"):
            exec({a_step("remove_label")!r})
    """)


def test_a_late_declaration_takes_effect(script):
    script(
        WINDOW,
        """
        from workbench.extending import *
        user.open(Path("stock.pairs"))
        project = user.document.project
        before = {finding.title for finding in project.check()}

        @table_check("range")
        def first_rows(table):
            yield Finding("range", "sure", "Mine", "Why.", (Flagged(None, table.rows.ids[:2]),))

        @reader("marked", signature=b"MARK")
        def read_marked(file):
            return {"a": file.text.split()[1:], "b": [1, None]}
        """,
        a_step("mine"),
        """
        assert {finding.title for finding in project.check()} - before == {"Mine"}
        Path("marked.txt").write_text("MARK 007 x")
        user.open(Path("marked.txt"))
        assert user.column("a") == ["007", "x"]
        user.press("Ctrl+K")
        user.type("my step")
        user.press("Return")
        user.press("Return")
        assert user.document.table.names == ["a"]
        user.window.close_at_once()
        """,
    )


def test_broken_packages_are_named_and_the_rest_works(script, python, add_package):
    add_package("clashing", a_step("trim"))
    add_package("half_loaded", a_step("half") + "import no_such_library")
    add_package(
        "crashing",
        """
        @column_check("gap")
        def divide(table, column): 1 / 0

        @table_check("gap")
        def by_position(table):
            yield Finding("gap", "sure", "Row 0", "", (Flagged(None, table.rows.ids - 1),))

        @reader("odd", ".odd")
        def read_odd(file): return {}[file.name]
        """,
    )
    assert "could not be loaded" not in python("-m", "workbench", "--help")
    printed = script(
        WINDOW,
        """
        import pytest, workbench
        from workbench.engine.step import STEPS, parse_step

        assert "half_loaded could not be loaded. ModuleNotFoundError" in message()
        user.open(Path("stock.pairs"))
        assert "clashing could not be loaded. clashing cannot declare a step as “trim”" in message()
        assert "half" not in STEPS and STEPS["trim"].title != "My step"
        reasons = " ".join(finding.reason for finding in user.document.problems.findings)
        assert "A part number is written without PN-." in reasons
        assert "divide could not run: the package crashing failed. ZeroDivisionError" in reasons
        assert "by_position could not run: it gave an unknown" in reasons
        Path("a.odd").write_text("a")
        user.window.close_at_once()
        with pytest.raises(workbench.WorkbenchError, match="a.odd: the package crashing failed"):
            workbench.open("a.odd")
        with pytest.raises(workbench.WorkbenchError, match="could not be loaded.*no_such_library"):
            parse_step({"step": "half", "from_package": "half_loaded"})
        """,
    )
    assert printed.count("The package half_loaded could not be loaded") == 1


def test_a_package_named_in_a_recipe_is_not_imported(open_text, tmp_path, monkeypatch):
    (tmp_path / "named_in_a_recipe.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(WorkbenchError, match="“named_in_a_recipe”, which is not installed"):
        open_text("a\n1\n").replay({"steps": [{"step": "x", "from_package": "named_in_a_recipe"}]})
    assert "named_in_a_recipe" not in sys.modules


@pytest.mark.parametrize(
    ("judged", "stays"),
    [("a.twins", "b.twins"), ("a.twins", "exact_duplicates"), ("exact_duplicates", "a.duplicates")],
)
def test_a_verdict_on_one_package_s_check_closes_no_other_s(open_text, judged, stays):
    table = open_text("a,b\nx,1\nx,1\ny,2\n").table
    twins = Flagged(None, table.rows.ids[:2], groups=np.zeros(2, int))
    one, other = (
        Finding("duplicate", "sure", "Twins", "", (twins,), check=c) for c in (judged, stays)
    )
    verdicts = Judged(verdicts_on(one, table), table)
    assert (verdicts.still_open(one), verdicts.still_open(other)) == (None, other)
