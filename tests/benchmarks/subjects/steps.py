"""Each step with each of its methods, and the work that judges a table for a model."""

import importlib
from typing import get_args

import numpy as np

import workbench
from workbench.compute.aggregation import SUMMARY_NAMES
from workbench.engine.step import STEPS
from workbench.errors import WorkbenchError
from workbench.prepare.features import LabelledSample
from workbench.prepare.reduction.dimensionality import Sparsity, narrowings
from workbench.prepare.selection.leaks_and_labels import doubtful_labels, leaking_features
from workbench.prepare.splitting.overlap import straddling_duplicates
from workbench.project.project import Project
from workbench.table.typed import to_pandas
from workbench.transform.joins.second_table import StoredTable

# Loaded beforehand, or the first step to need one would be charged for it.
LIBRARIES = ("sklearn.ensemble", "sklearn.cluster", "imblearn.over_sampling", "scipy.signal")
NAMED = (
    "addresses",
    "countries",
    "currencies",
    "languages",
    "months",
    "phones",
    "states",
    "weekdays",
)
# The dirty table's columns that stand for each kind.
USUAL = {
    "keys": ["order_id"],
    "texts": ["customer", "city"],
    "labels": ["status", "channel", "member"],
    "numbers": ["amount", "age", "score", "quantity", "price", "total", "rating"],
    "measures": ["weight"],
    "dates": ["placed", "shipped"],
}


def columns_by_kind(table):
    """In a file that has none of a kind, any column stands in, and the step may refuse it."""
    if all(name in table for names in USUAL.values() for name in names):
        return {
            kind: [n for name in names for n in table.names if name in (n, n.rpartition("_")[0])]
            for kind, names in USUAL.items()
        }
    varied = sorted(table.columns, key=lambda column: -len(column.counts))
    found = {
        "keys": varied[:1],
        "texts": [c for c in varied if c.meaning.type == "text"],
        "labels": [c for c in varied if not c.meaning.is_quantity and 1 < len(c.counts) <= 30],
        "numbers": [c for c in varied if c.meaning.is_quantity],
        "measures": [c for c in varied if c.meaning.unit],
        "dates": [c for c in varied if c.meaning.type == "date"],
    }
    return {kind: [c.name for c in columns or varied[-1:]] for kind, columns in found.items()}


def each(step, parameter, *choices, **others):
    """The step with these choices of a parameter, or with all that it declares."""
    choices = choices or get_args(STEPS[step].model_fields[parameter].annotation)
    return {f"{step} {c}": {"step": step, parameter: c, **others} for c in choices}


def one(step, variant="", **parameters):
    return {f"{step} {variant}".strip(): {"step": step, **parameters}}


def on_values(table, keys, texts, labels, numbers, measures, dates):
    text, number, label, date = texts[0], numbers[0], labels[0], dates[0]
    some = np.arange(0, len(table), 10)
    rows, held = table.rows.ids[some].tolist(), table[text].text_at(some).to_pylist()
    large = {"column": number, "test": "more", "value": "50"}
    return (
        one("trim", columns=texts)
        | each("recase", "case", columns=texts)
        | one("mend_text", columns=texts)
        | one("remove_guards", columns=texts)
        | one("standardise_numbers", columns=numbers + measures)
        | one("standardise_dates", columns=dates, order="dmy")
        | one("standardise_times", columns=dates)
        | one("convert_units", columns=measures, unit="lb")
        | each("convert_type", "to", columns=numbers)
        | one("round_numbers", columns=numbers, decimals=-1)
        | one("find_replace", columns=texts, find="a", replace="o")
        | one("find_replace", "pattern", columns=texts, find=r"(\pL+) ", replace=r"\1-", pattern=1)
        | one("replace_values", columns=texts, mapping=dict.fromkeys(held[:1000], "x"))
        | one("set_missing", columns=texts + numbers, values=["N/A", "17"])
        | one("set_values", column=text, value="x", where=large)
        | one("set_values", "formula", column=number, formula=f"`{number}` / 8")
        | each("move_values", "action", column=text, to=number)
        | one("edit_cell", row=rows[0], column=text, after="x")
        | one("correct_cells", column=text, rows=rows, before=held, after=held[::-1])
        | one("rename_items", columns=texts, separator=" ", mapping={"Vebe": "x"})
        | one("pseudonymise", columns=keys + texts)
        | one("perturb_numbers", columns=numbers)
        | one("perturb_dates", columns=dates, per=text)
        | one("split_column", column=text, separator=" ")
        | one("split_column", "pattern", column=text, by="pattern", separator="[ -]")
        | one("split_column", "length", column=text, by="length", length=3)
        | one("extract", column=text, pattern=r"(\pL+)\PL*$")
        | each("merge_columns", "take", columns=texts + labels)
        | one("compute_column", formula=f"`{number}` / `{numbers[-1]}` ^ 2")
        | one("conditional_column", cases=[{**large, "then": "large"}], otherwise="small")
        | one("date_parts", column=date, parts=["year", "month_name", "weekday", "week"])
        | one("age", column=date, at=dates[-1])
        | one("date_from_parts", year=number, month=numbers[-1])
        | one("date_with_time", date=date, time=label)
        | one("items_to_columns", column=text, separator=" ")
        | one("delete_rows", rows=rows)
        | each(
            "merge_rows",
            "keep",
            rows=rows,
            groups=[n // 2 for n in range(len(rows))],
            newest_by=date,
            fill=table.names,
        )
        | one("filter_rows", action="keep", where=[large])
        | one("lump_rare", columns=texts)
        | one("look_up_values", column=label, by=text, mapping=dict.fromkeys(held[:1000], "x"))
        | one("follow_dependency", columns=texts[-1:], determines=label)
        | one("standardise_codes", columns=texts, kind="email")
        | {
            f"standardise_{kind}": {"step": f"standardise_{kind}", "columns": texts}
            for kind in NAMED
        }
    )


def on_the_table(table, second, keys, texts, labels, numbers, measures, dates):
    text, number, label = texts[0], numbers[0], labels[0]
    figures = {s: [{"summary": s, "column": n} for n in numbers] for s in SUMMARY_NAMES}
    figures["rows"] = [{"summary": "rows"}]
    steps = (
        one("delete_columns", columns=texts)
        | one("rename_column", column=text, name="renamed")
        | one("reorder_columns", columns=table.names[::-1])
        | one("describe_column", column=text, description="Who")
        | one("set_meaning", columns=numbers, type="text")
        | one("restore_meanings", meanings={name: {} for name in numbers})
        | one("declare_not_applicable", columns=numbers, where="if", condition=f"`{number}` > 50")
        | one("delete_incomplete_rows")
        | one("delete_sparse_columns", percent=1)
        | one("remove_duplicates")
        | one("remove_duplicates", "by key", columns=[text])
        | one("sort_rows", by=[label, text])
        | one("sort_rows", "by number", by=[number])
        | one("append", table=second)
        | each("join", "keep", table=second, on=keys[0])
        | one("look_up", table=second, on=keys[0], shared="overwrite")
        | one("pivot", by=keys[:1], names_from=label, values_from=number, summary="first")
        | one("unpivot", columns=numbers)
        | one("transpose")
        | one("number_rows")
        | one("remove_non_records")
        | one("items_to_rows", column=text, separator=" ")
    )
    for name, summaries in figures.items():
        steps |= one("aggregate", name, by=[text], summaries=summaries, skip_unreadable=True)
    return steps


def preparing(keys, texts, labels, numbers, measures, dates):
    label, group, date = labels[0], texts[-1], dates[-1]
    alone, together = (
        ("iqr", "z_score", "robust_z"),
        ("mahalanobis", "isolation_forest", "clusters"),
    )
    cuts = ("equal_width", "equal_frequency", "quantile", "valleys", "clustering")
    folds = ("holdout", "repeated_holdout", "k_fold")
    rankings = get_args(STEPS["select_features"].model_fields["method"].annotation)
    return (
        each("impute", "method", columns=numbers, value="0", order_by=date)
        | one("impute", "median by group", columns=numbers, by=group)
        | one("impute", "mode by group", columns=numbers, method="mode", by=group)
        | each("treat_outliers", "rule", *alone, columns=numbers)
        | each("treat_outliers", "rule", *together, columns=numbers[:50], action="remove")
        | one("treat_outliers", "by group", columns=numbers, by=group)
        | each("scale", "method", columns=numbers, divisor=10)
        | each("bin", "method", *cuts, "tree", "chi_merge", columns=numbers, target=label)
        | one("bin", "custom", columns=numbers, method="custom", edges=[5, 50], output="mean")
        | one("smooth_by_regression", columns=numbers, predictor=date, degree=3)
        | each("encode", "method", "one_hot", "ordinal", columns=labels)
        | one("encode", "many values", columns=texts[:1])
        | each("encode", "method", "frequency", "target", "text", columns=texts, target=label)
        | one("encode_dates", columns=dates)
        | one("complete_numbers", columns=numbers)
        | one("standardise_features", columns=numbers)
        | one("add_lags", columns=numbers[:1], lags=[1, 7], windows=[28], time=date, by=keys[:1])
        | each("split", "method", *folds, stratify=label)
        | each("split", "method", "by_group", "group_k_fold", column=texts[0])
        | each("split", "method", "by_time", "by_value", column=date, test_value="2020-02-02")
        | one("split", "leave_one_out", method="leave_one_out")
        | each("sample", "method", column=label)
        | each("balance", "method", target=labels[-1])
        | each("select_features", "method", *rankings, target=label)
        | one("remove_redundant", target=label)
        | one("pca", columns=numbers)
        | one("average_columns", columns=numbers)
    )


def judging(fresh, keys, texts, labels, numbers, measures, dates):
    table, label = fresh().table, labels[0]

    def after(target, *steps):
        project = fresh()
        for step in ({"step": "set_meaning", "columns": target, "role": "target"}, *steps):
            project.apply(step)
        return project

    def transform():
        from workbench.project.transformer import RecipeTransformer

        project = after(label, *prepared)
        RecipeTransformer(project.recipe()).fit_transform(fresh().to_pandas(text=True))

    features = numbers[1:] or numbers
    prepared = ({"step": "impute", "columns": features}, {"step": "scale", "columns": features})
    every_measure = [c.name for c in table.columns if c.meaning.is_quantity] or numbers
    return {
        "did it help, classes": lambda: after(label, *prepared).compare(),
        "did it help, amounts": lambda: after(numbers[0], *prepared).compare(),
        "did it help, pca": lambda: after(
            label, {"step": "pca", "columns": every_measure}
        ).compare(),
        "doubtful labels": lambda: doubtful_labels(table, table[label]),
        "giveaways": lambda: leaking_features(LabelledSample(table, table[label], 10_000)),
        "sparsity": lambda: Sparsity(table, 10),
        "narrowings": lambda: narrowings(table),
        "straddling": lambda: straddling_duplicates(table, np.arange(len(table)) % 5 == 0),
        "transformer": transform,
    }


def steps_for(table):
    kinds, second = columns_by_kind(table), table.select(np.arange(0, len(table), 10))
    second = StoredTable.of(workbench.open(to_pandas(second, text=True)).source)
    return on_values(table, **kinds) | on_the_table(table, second, **kinds) | preparing(**kinds)


def measure(path, scratch, watch):
    for library in LIBRARIES:
        importlib.import_module(library)
    source = workbench.open(path).source
    table, kinds = source.table, columns_by_kind(source.table)

    def fresh():
        return Project(source)

    steps = steps_for(table)
    work = {name: lambda step=step: fresh().apply(step) for name, step in steps.items()}
    for name, run in (work | judging(fresh, **kinds)).items():
        if watch.time(name, lambda run=run: refusal_of(run)):
            watch[f"{name} (refused)"] = watch.pop(name)


def refusal_of(run):
    """A step that breaks raises the same error as one that refuses, in other words."""
    try:
        run()
    except WorkbenchError as error:
        if "failed, and nothing was changed" in str(error):
            raise
        return str(error)
    return None
