"""Which files a folder, a glob pattern or a list stands for, and which go with a file."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io.reader_registry import readable_endings
from workbench.wording import counted, listed, quoted

STACK_MARK = b"Workbench stack 1"
CATALOG_MARK = b"Workbench SAS data and catalog 1"
MAX_FILES = 5_000

# Hidden files, Office's lock files, SAS's catalogs, and what Windows keeps about a folder.
_CLUTTER = re.compile(r"(?i)\.|~\$|thumbs\.db$|.*\.sas7bcat$|desktop\.ini$")
# What an export writes beside its table. The group is that table's name without its ending.
_COMPANION = re.compile(
    r"(.+)\.(report|ledger|changed|removed|problems|marked|recipe|prov|summary\.\w+)\.\w+"
)


def is_file_set(path: Path) -> bool:
    """Whether this is a folder or a pattern. A file that is named `a[1].csv` is neither."""
    return os.path.isdir(path) or (glob.has_magic(str(path)) and not os.path.exists(path))  # noqa: PTH110, PTH112 (never raise)


def matches_of(path: Path) -> list[Path]:
    """Expand a pattern as a Unix shell would, since those of Windows do not."""
    found = glob.glob(str(path), recursive=True) if is_file_set(path) else []  # noqa: PTH207
    return sorted(map(Path, found)) or [path]


def catalog_of(path: Path) -> Path | None:
    """Find the file beside a SAS data set that holds its value labels."""
    if path.suffix.lower() != ".sas7bdat":
        return None
    candidates = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next(filter(Path.is_file, candidates), None)


def files_of(paths: Sequence[Path]) -> tuple[dict[str, Path], list[str]]:
    """Return each file by its path within their common folder, and a sentence on any left out."""
    found, left_out = list[Path](), list[Path]()
    for path in paths:
        tables, others = _tables_in(path) if is_file_set(path) else ([path], [])
        found += tables
        left_out += others
    if not found:
        raise WorkbenchError("Give at least one file.")
    # Links are not followed, so that each file keeps the name that the user knows.
    files = sorted({Path(os.path.abspath(path)) for path in found}, key=_natural_order)  # noqa: PTH100
    if len(files) > MAX_FILES:
        raise WorkbenchError(f"There are {len(files):,} files, and the limit is {MAX_FILES:,}.")
    if len({path.anchor for path in files}) > 1:
        raise WorkbenchError("The files are on several drives. Copy them to one.")
    folder = os.path.commonpath([path.parent for path in files])
    names = listed(quoted(path.name) for path in left_out)
    notes = [f"Left out {counted(len(left_out), 'item')}, as no table: {names}."] * bool(left_out)
    return {_readable(path.relative_to(folder)): path for path in files}, notes


def _tables_in(place: Path) -> tuple[list[Path], list[Path]]:
    """Split what a folder holds, or what a pattern matches, into tables and the rest."""
    try:
        is_folder = place.is_dir()
        within = Path(place.anchor).glob(str(place.relative_to(place.anchor)))
        paths = sorted(place.iterdir() if is_folder else within)
        paths = [path for path in paths if not _CLUTTER.match(path.name)]
        files = [path for path in paths if path.is_file()]
    except (OSError, ValueError) as error:
        raise WorkbenchError(
            f"Cannot read {place}: {getattr(error, 'strerror', error)}."
        ) from error
    endings = readable_endings()
    tables = [path for path in files if path.suffix.lower() in endings]
    stems = {path.with_suffix("") for path in tables}
    tables = [path for path in tables if _exported_with(path) not in stems]
    # Beside files of another kind, plain text is most often a note about them.
    tables = [path for path in tables if path.suffix.lower() != ".txt"] or tables
    tables = tables or ([] if is_folder else files)
    if not tables:
        cause = "the folder holds no table" if is_folder else "no file has or matches that name"
        advice = f" For its subfolders, give {place / '**' / '*.csv'}." * is_folder
        raise WorkbenchError(f"Cannot read {place}: {cause}.{advice * (len(paths) > len(files))}")
    return tables, sorted(set(paths) - set(tables))


def _exported_with(path: Path) -> Path | None:
    found = _COMPANION.fullmatch(path.name)
    return found and path.with_name(found[1])


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    """Put `week2` before `week10`."""
    parts = re.split(r"([0-9]+)", path.as_posix().casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], str(path)


def _readable(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")
