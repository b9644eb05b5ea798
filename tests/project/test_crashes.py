"""Kill the process at random moments, and see what is left."""

import random
import subprocess
import sys
import time

import workbench
from tests.support import cells

ROWS = 20_000
KILLS_PER_ACTIVITY = 4

# Prints a line before each activity, and the number of edits once one is acknowledged.
WORKER = """
import sys
import workbench

folder = sys.argv[1]
project = workbench.open(f"{folder}/work.wbp")
while True:
    count = len(project.steps) + 1
    print("step", flush=True)
    project.apply({"step": "edit_cell", "row": count, "column": "note", "after": "edited"})
    print(count, flush=True)
    print("save", flush=True)
    project.save(f"{folder}/work.wbp")
    print("export", flush=True)
    project.export(f"{folder}/out.csv")
"""


def test_a_killed_process_loses_nothing_that_was_acknowledged(open_text, tmp_path):
    lines = "".join(f"{n},note {n}\n" for n in range(ROWS))
    open_text("id,note\n" + lines).save(tmp_path / "work.wbp")
    chance, acknowledged = random.Random(5), 0
    for activity in ["step", "save", "export"] * KILLS_PER_ACTIVITY:
        command = [sys.executable, "-c", WORKER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as worker:
            said, began, seconds = [], [], None
            # The first round shows how long the activity takes, so the kill lands inside it.
            while len(began) < 2:
                said.append(worker.stdout.readline().strip())
                assert said[-1], "the worker failed"
                if began and seconds is None:
                    seconds = time.monotonic() - began[0]
                if said[-1] == activity:
                    began.append(time.monotonic())
            time.sleep(chance.random() * min(seconds, 0.03))
            worker.kill()
            said += worker.stdout.read().split()
        acknowledged = max([acknowledged, *map(int, filter(str.isdigit, said))])

        project = workbench.open(tmp_path / "work.wbp")
        assert len(project.steps) - acknowledged in (0, 1)
        assert cells(project, "note").count("edited") == len(project.steps)
        exported = (tmp_path / "out.csv").read_text("utf-8").splitlines()
        assert (len(exported), exported[-1]) == (ROWS + 1, f"{ROWS - 1},note {ROWS - 1}")
