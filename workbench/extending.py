"""All that another package needs to declare steps, checks, semantic types and readers. These names
are stable, wherever their definitions move. docs/architecture.md has the guide."""

from workbench.cleaning.semantic.codes import CodeType
from workbench.cleaning.semantic.vocabulary import Names, Vocabulary
from workbench.declarations import ColumnName
from workbench.engine.check import column_check, table_check
from workbench.engine.finding import Finding, Flagged
from workbench.engine.fix import Replacing, Restating
from workbench.engine.partitioning import WholeTable
from workbench.engine.step import ColumnsStep, ColumnUse, RewriteStep, Step
from workbench.errors import WorkbenchError
from workbench.io.reader_registry import RawFile, reader
from workbench.table.column import Column
from workbench.table.inference.semantic_type import semantic_type
from workbench.table.table import Table

__all__ = [
    "CodeType",
    "Column",
    "ColumnName",
    "ColumnUse",
    "ColumnsStep",
    "Finding",
    "Flagged",
    "Names",
    "RawFile",
    "Replacing",
    "Restating",
    "RewriteStep",
    "Step",
    "Table",
    "Vocabulary",
    "WholeTable",
    "WorkbenchError",
    "column_check",
    "reader",
    "semantic_type",
    "table_check",
]
