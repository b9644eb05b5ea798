"""The same work as plain scripts: Workbench's API, pandas and Polars. Each returns seconds."""

from tests.benchmarks.timing import Stopwatch, peak_gb
from tests.benchmarks.work import COLUMN_STEPS, DATE, DISTINCT, NUMBER, TEXT


def with_workbench(path):
    import pandas  # noqa: F401 (Arrow imports it on first use; no script's imports are timed)

    from workbench.cleaning.spelling.clustering import misspellings
    from workbench.compute.facets import value_counts
    from workbench.project.project import Project
    from workbench.registry import load_registries

    load_registries()
    watch = Stopwatch()
    project = watch.time("open", lambda: Project.open(path))
    watch.time("quick_checks", lambda: project.check(["spelling", "consistency", "near_duplicate"]))
    watch.time("slow_checks", lambda: project.check(["near_duplicate"]))
    watch.time("near_duplicates", project.check)
    watch["peak_gb"] = peak_gb()

    # A fresh project, so that no step profits from what the checks parsed.
    del project
    project = Project.open(path)
    column = project.table[TEXT]
    watch.time("facet", lambda: value_counts(column, column.counts, None))
    watch.time("cluster", lambda: misspellings(column))
    for name, step in COLUMN_STEPS.items():
        watch.time(name, lambda step=step: project.apply(step))
    watch.time("undo", project.undo)
    watch.time("export", lambda: project.export(path.with_name("out.csv")))
    return watch


def with_pandas(path):
    import pandas as pd

    def dates():
        iso = pd.to_datetime(frame[DATE], format="%Y-%m-%d", errors="coerce")
        return iso.fillna(pd.to_datetime(frame[DATE], format="%d/%m/%Y", errors="coerce"))

    watch = Stopwatch()
    frame = watch.time("open", lambda: pd.read_csv(path, low_memory=False))
    watch["peak_gb"] = peak_gb()
    watch.time("facet", frame[TEXT].value_counts)
    frame[TEXT] = watch.time("recase", frame[TEXT].str.title)
    frame[NUMBER] = watch.time(
        "to_number", lambda: pd.to_numeric(frame[NUMBER].str.replace(",", ""))
    )
    frame[DATE] = watch.time("to_date", dates)
    watch.time("recase_distinct", frame[DISTINCT].str.upper)
    watch.time("export", lambda: frame.to_csv(path.with_name("out.csv"), index=False))
    return watch


def with_polars(path):
    import polars as pl

    watch = Stopwatch()
    frame = watch.time("open", lambda: pl.read_csv(path, infer_schema=False))
    watch["peak_gb"] = peak_gb()
    watch.time("facet", frame[TEXT].value_counts)
    dates = (pl.col(DATE).str.to_date(layout, strict=False) for layout in ("%F", "%d/%m/%Y"))
    for name, change in {
        "recase": pl.col(TEXT).str.to_titlecase(),
        "to_number": pl.col(NUMBER).str.replace_all(",", "", literal=True).cast(pl.Int64),
        "to_date": pl.coalesce(*dates),
        "recase_distinct": pl.col(DISTINCT).str.to_uppercase(),
    }.items():
        frame = watch.time(name, lambda frame=frame, change=change: frame.with_columns(change))
    watch.time("export", lambda: frame.write_csv(path.with_name("out.csv")))
    return watch
