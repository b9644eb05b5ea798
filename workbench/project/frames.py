"""The DataFrames that a project hands out, and the types that its columns go out with."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from workbench.history.history import History
from workbench.io.dataframes.writer import to_frame
from workbench.io.source import Source
from workbench.project.part_files import rows_of_parts
from workbench.table.column import lineage
from workbench.table.table import Table
from workbench.table.train_test import is_synthetic, model_columns, weights


class Parts(tuple[pd.DataFrame, pd.DataFrame]):
    """The pair `train, test`. `weights` and `synthetic` have a value for each training row."""

    weights: pd.Series
    synthetic: pd.Series


def source_for_output(source: Source, history: History) -> Source:
    """Return the source as typed outputs need it: text stays text unless a step converted it."""
    names = {name for entry in history.current.steps for name in entry.step.converts()}
    converted = {c.id for c in (*source.table.columns, *history.table.columns) if c.name in names}
    kept = tuple(id for id in source.text_columns if id not in converted)
    return replace(source, text_columns=kept)


def source_for_models(source: Source, history: History) -> Source:
    """A model needs as numbers what the steps took for numbers, even if a DataFrame had text."""
    if source.kind == "frame":
        return replace(source, text_columns=())
    return source_for_output(source, history)


def encoded_levels(source: Source, history: History) -> set[str]:
    """Return the ids of the index's levels that were made into features, and not deleted."""
    table, steps = history.table, history.current.steps
    makers = tuple(f"s{entry.id}:" for entry in steps if "Prepare" in (entry.step.menu or ()))
    used = lineage(
        c for c in table.columns if c.id.startswith(makers) or c.id in source.table.by_id
    )
    kept = {column.id for column in source.schema.index_of(table)}
    return {column.id for column in source.schema.index_of(source.table)} & used - kept


def part_frames(table: Table, source: Source, encoded: Collection[str]) -> Parts:
    """The training and test rows are typed together, so that a column has one type in both."""
    train, test = rows_of_parts(table)
    index = source.schema.index_of(table)
    columns = [column for column in model_columns(table) if column not in index]
    frame = to_frame(table.with_columns([*index, *columns]), source, encoded)
    features = frame.columns[[column.meaning.role != "target" for column in columns]]
    if len({isinstance(label, str) for label in features}) > 1:
        # scikit-learn refuses names such as 0 beside names such as "0_missing".
        frame = frame.rename(columns={label: str(label) for label in features})
    parts = Parts(frame.iloc[rows] for rows in (train, test))
    if source.schema.row_labels is None and not (index or encoded):
        parts = Parts(part.reset_index(drop=True) for part in parts)
    parts.weights = pd.Series(weights(table)[train], parts[0].index, name="weight")
    parts.synthetic = pd.Series(is_synthetic(table)[train], parts[0].index, name="synthetic")
    return parts


def listing_frame(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pd.DataFrame:
    """Return a listing as its file has it: missing text is "", and ids stay whole numbers."""
    lines = pa.Table.from_batches(batches, schema)
    columns = [c.fill_null("") if c.type == pa.string() else c for c in lines.columns]
    frame: pd.DataFrame = pa.table(columns, schema=schema).to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype()}.get
    )
    return frame
