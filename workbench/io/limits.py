"""Size limits on tables. Past a limit, reading stops at once."""

import psutil

from workbench.errors import WorkbenchError

MAX_ROWS = 200_000_000
MAX_COLUMNS = 20_000
LONGEST_CELL = 32_000_000  # bytes
DEEPEST_JSON = 100
# While it is read, a file is in memory as bytes, as cells and as distinct values.
MEMORY_PER_BYTE = 3
MEMORY_PER_CELL = 8
# A table of more cells than this must have a value in at least one cell of every `SPARSEST`.
MAX_SPARSE_CELLS = 30_000_000
SPARSEST = 25


def most_bytes() -> int:
    """Return the size of the largest uncompressed file that fits in the free memory."""
    return int(psutil.virtual_memory().available) // MEMORY_PER_BYTE


def check_size(size: int) -> None:
    if size > most_bytes():
        free = most_bytes() * MEMORY_PER_BYTE
        raise WorkbenchError(
            f"it is too large for the free memory, {free / 1e6:,.0f} MB. "
            "Close other programs, or split the file."
        )


def check_shape(rows: int, columns: int, memory_per_cell: int = MEMORY_PER_CELL) -> None:
    if columns > MAX_COLUMNS:
        raise WorkbenchError(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if rows > MAX_ROWS:
        raise WorkbenchError(f"it has {rows:,} rows, and the limit is {MAX_ROWS:,}.")
    if rows * columns * memory_per_cell > most_bytes() * MEMORY_PER_BYTE:
        raise WorkbenchError(
            f"its {rows:,} rows by {columns:,} columns are too large for the free memory."
        )


def is_too_sparse(cells: int, filled: int) -> bool:
    """Whether a large table is nearly all empty cells, which take as much memory as filled ones."""
    return cells > max(MAX_SPARSE_CELLS, SPARSEST * filled)


def cell_too_long() -> WorkbenchError:
    return WorkbenchError(
        f"a cell or line is longer than the limit of {LONGEST_CELL // 10**6} MB. "
        "If a stray quote is the cause, read it with the quotes set to none."
    )
