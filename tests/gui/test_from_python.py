"""`workbench.show`, from a script and on a real Jupyter kernel."""

import gc
import json
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from jupyter_client.manager import KernelManager
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import workbench
from tests.gui.driver import Driver
from workbench import steps
from workbench.gui.embedding import EmbeddedWindow
from workbench.gui.shell.locks import ProjectLock, recoverable_projects

NOTEBOOK = Path(__file__).parent.parent.parent / "docs" / "example.ipynb"
FRAME = pd.DataFrame({"city": [" Bern", "Oslo", "Rome"], "n": [1, 2, 3]}, index=[7, 8, 9])
TRIM = steps.Trim(columns="city")


def open_windows():
    every = QApplication.topLevelWidgets()
    return [each for each in every if isinstance(each, EmbeddedWindow) and each.isVisible()]


@pytest.fixture
def show(qapp):
    """Call `show` as a script does, while a user does something and closes the window."""

    def show(source, work=lambda user: None):
        faults = []

        def use():
            if not (windows := open_windows()) or windows[0].jobs.jobs:
                return timer.start()
            try:
                work(Driver(windows[0]))
            except Exception as fault:
                faults.append(fault)
            return [window.close() for window in open_windows()]

        timer = QTimer(singleShot=True, interval=10, timeout=use)
        timer.start()
        try:
            return workbench.show(source)
        finally:
            timer.stop()
            assert not faults
            assert not open_windows()

    return show


def test_a_script_gets_the_work_back_and_its_interpreter_as_it_was(show):
    def settings():
        interrupt = signal.getsignal(signal.SIGINT)
        return gc.isenabled(), sys.getswitchinterval(), sys.excepthook, interrupt

    before = settings()
    project = show(FRAME, lambda user: user.document.apply(TRIM))
    assert settings() == before
    pd.testing.assert_frame_equal(project.to_pandas(), FRAME.assign(city=["Bern", "Oslo", "Rome"]))
    # Should the script crash, the work is on the welcome screen. The project does not rely on it.
    (kept,) = recoverable_projects()
    kept.forget()
    assert project.path is None
    assert project.undo()

    assert show(project) is project
    assert recoverable_projects() == []
    assert project.redo()


def test_a_script_gets_the_project_that_was_shown_last(show, tmp_path):
    FRAME.to_csv(tmp_path / "other.csv")
    assert show(FRAME, lambda user: user.open(tmp_path / "other.csv")).source.name == "other.csv"


def test_an_interrupt_closes_the_window_and_reaches_the_script(show):
    project = workbench.open(FRAME)

    def interrupt(user):
        user.document.apply(TRIM)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        show(project, interrupt)
    assert len(project.steps) == 1


def test_a_project_that_another_window_has_is_refused(show, tmp_path):
    project = workbench.open(FRAME)
    project.save(tmp_path / "work.wbp")
    lock = ProjectLock(project.path).acquire()
    with pytest.raises(workbench.WorkbenchError, match="open in another"):
        show(project)
    lock.release()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a screen.")
def test_without_a_screen_python_lives_on(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "no_such_screen")
    code = "import pandas, workbench; workbench.show(pandas.DataFrame({'a': [1]}))"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ended.returncode == 1
    assert "WorkbenchError: The window cannot open" in ended.stderr


@pytest.fixture
def run_cell(tmp_path, monkeypatch):
    """Run code on a kernel of the test's own, and return its result in each format."""
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    manager = KernelManager(ip="127.0.0.1")
    manager.start_kernel(cwd=tmp_path)
    (client := manager.client()).start_channels()
    client.wait_for_ready(timeout=120)

    def run_cell(code):
        said = []
        reply = client.execute_interactive(code, timeout=120, output_hook=said.append)["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        assert [m["content"]["text"] for m in said if m["content"].get("name") == "stderr"] == []
        return next((m["content"]["data"] for m in said if "data" in m["content"]), {})

    yield run_cell
    client.stop_channels()
    manager.shutdown_kernel()


# On Windows, the test's own client warns of the event loop that it finds.
@pytest.mark.filterwarnings("ignore:Proactor event loop:RuntimeWarning")
def test_the_example_notebook_runs_and_the_window_keeps_step_with_its_kernel(run_cell, qtbot):
    def value(code):
        return run_cell(code)["text/plain"]

    def wait_for(condition):
        """The window runs only between cells."""
        qtbot.waitUntil(lambda: value(f"bool({condition})") == "True", timeout=120_000)

    cells = json.loads(NOTEBOOK.read_bytes())["cells"]
    shown = [run_cell("".join(cell["source"])) for cell in cells if cell["cell_type"] == "code"]
    assert "⚠" in next(each["text/html"] for each in shown if "text/html" in each)
    assert float(value("float(error / error_of_the_mean)")) < 0.7

    run_cell(
        "import gc; from PySide6.QtCore import QTimer; from PySide6.QtWidgets import QApplication\n"
        "(window,) = [w for w in QApplication.topLevelWidgets() if w.isVisible()]\n"
        "document, count = window.current.document, len(project.steps)"
    )
    assert value("gc.isenabled(), workbench.show() is project") == "(True, True)"
    wait_for("len(document.snapshot.revision.steps) == count")
    run_cell("QTimer.singleShot(0, document.undo)")
    wait_for("len(project.steps) < count")
    run_cell("QTimer.singleShot(0, window.close)")
    wait_for("window.is_closed")
    assert (
        value("project.redo(), len(project.steps) == count, project.path") == "(True, True, None)"
    )
