"""Every reader and writer, the accounts of a history, and the project file."""

import gzip
import json
from functools import partial

import workbench
from workbench.io.workbooks.xlsx_writer import MAX_ROWS
from workbench.project.companions import COMPANIONS
from workbench.project.verifying import verify

HAND_EDITS = 1_000


def measure(path, scratch, watch):
    project = watch.time("open csv", partial(workbench.open, path))
    suffixes = ["csv", "parquet", "jsonl", *["xlsx"] * (len(project.table) <= MAX_ROWS)]
    project.accept("sure")
    watch.time(f"{HAND_EDITS:,} hand edits", partial(edit_by_hand, project))
    project.check()
    measure_accounts(project, scratch, watch)
    measure_project_file(project, scratch, watch)
    frame = watch.time("to a DataFrame", project.to_pandas)
    watch.time("open a DataFrame", partial(workbench.open, frame))
    del frame
    outputs = [scratch / f"out.{suffix}" for suffix in suffixes]
    for output in outputs:
        watch.time(f"export {output.suffix[1:]}", partial(project.export, output))
    watch.time("replay the recipe", partial(workbench.open(path).replay, project.recipe()))
    del project
    for output in outputs:
        work = partial(verify, path, scratch / "out.ledger.csv", output)
        assert watch.time(f"verify {output.suffix[1:]}", work)
    for file in [*outputs[1:], *_other_forms(path, scratch)]:
        watch.time(f"open {file.name[4:]}", partial(workbench.open, file))


def edit_by_hand(project):
    for number in range(HAND_EDITS):
        column = project.table.columns[number % len(project.table.columns)]
        place = number * 7919 % len(project.table)
        new = column.text_at([place - 1])[0].as_py()
        row = int(project.table.rows.ids[place])
        project.apply({"step": "edit_cell", "row": row, "column": column.name, "after": new})


def measure_accounts(project, scratch, watch):
    for name, companion in COMPANIONS.items():
        if name != "pdf" and (name != "marked" or len(project.table) <= MAX_ROWS):
            write = partial(
                project.exporter.writer().write, name, scratch / f"out{companion.ending}"
            )
            watch.time(f"write {companion.ending[1:]}", write)
    watch.time("the ledger as a DataFrame", project.ledger)
    watch.time("the findings as a DataFrame", project.findings)


def measure_project_file(project, scratch, watch):
    watch.time("save the project", partial(project.save, scratch / "project.wbp"))
    watch.time("record an undo and a redo", lambda: project.undo() and project.redo())
    watch.time("reopen the project", partial(workbench.open, scratch / "project.wbp"))


def _other_forms(path, scratch):
    packed, records, nested = (scratch / f"out.{end}" for end in ("csv.gz", "json", "nested.json"))
    packed.write_bytes(gzip.compress(path.read_bytes(), 1))
    lines = (scratch / "out.jsonl").read_bytes().rstrip()
    records.write_bytes(b"[%b]" % lines.replace(b"\n", b",\n"))
    nested.write_bytes(wrapped(with_origin(lines + b"\n")))
    return packed, records, nested


def with_origin(lines):
    """Add an inner object with a list to each record of JSON Lines."""
    inner = json.dumps({"origin": {"system": "shop", "tags": ["a", "b"]}})[1:].encode()
    return lines.replace(b"}\n", b",%b\n" % inner)


def wrapped(lines):
    return b'{"page": 1, "data": [%b], "next": null}' % lines.rstrip().replace(b"\n", b",\n")
