"""Reading the data files of SPSS, Stata and SAS, through ReadStat."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.bundles import unbundled
from workbench.io.file_sets import CATALOG_MARK
from workbench.io.options import ReadOptions
from workbench.io.raw_grid import column_names
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.statistics.dates import Program
from workbench.io.statistics.variables import Decoded, Variable, decoded
from workbench.io.table_builder import typed_table, with_declared_text
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.wording import counted, listed, quoted

_OPTIONS = ("labels", "encoding")
_DTA = rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"
_XPORT = rb"HEADER RECORD\*{7}LIB"
_XPORT_RECORD = 80
_SAS7BDAT = rb"\x00{12}\xc2\xea\x81\x60"
# ReadStat hands over each cell as a Python object, or as a float that is copied as the table grows.
_MEMORY_PER_CELL = 32
# The formats that come with SAS, which need no catalog.
_BUILT_IN = r"\$?(BEST|COMMAX?|DOLLARX?|EUROX?|PERCENTN?|NUMX|CHAR|UPCASE|[DEFZ])?[\d.]*"


@reader("spss", ".sav", ".zsav", signature=rb"\$FL[23]@", options=_OPTIONS)
def read_spss(file: RawFile) -> Source:
    return _read(file, "SPSS", "read_sav")


@reader("spss_portable", ".por", options=("labels",))
def read_spss_portable(file: RawFile) -> Source:
    return replace(_read(file, "SPSS", "read_por"), kind="spss_portable")


@reader("stata", ".dta", signature=_DTA, options=_OPTIONS, needs_signature=True)
def read_stata(file: RawFile) -> Source:
    return _read(file, "Stata", "read_dta")


@reader(
    "sas",
    ".sas7bdat",
    ".xpt",
    signature=b"|".join([_XPORT, _SAS7BDAT, CATALOG_MARK]),
    options=_OPTIONS,
)
def read_sas(file: RawFile) -> Source:
    labels, account = {}, []
    if file.data.startswith(CATALOG_MARK):
        (_, data), (name, catalog) = unbundled(file.data).items()
        file = replace(file, data=bytes(data))
        if file.options.labels is not False:
            what = f"its catalog {quoted(name)}"
            formats = _parsed("read_sas7bcat", bytes(catalog), file, what)[1].value_labels
            labels = {_format_name(display): each for display, each in formats.items()}
            account = [f"catalog {name}"]
    if is_transport := re.match(_XPORT, file.data):
        _require_one_whole_member(file.data)
    source = _read(file, "SAS", "read_xport" if is_transport else "read_sas7bdat", labels)
    return replace(source, account=(*source.account, *account))


def _require_one_whole_member(data: bytes) -> None:
    """A transport file does not count its rows, so ReadStat would notice neither fault."""
    if len(data) % _XPORT_RECORD:
        raise WorkbenchError("it is damaged or cut short.")
    if (count := data.count(b"HEADER RECORD*******MEMB")) > 1:
        raise WorkbenchError(f"it holds {count} data sets. Export them from SAS one at a time.")


def _read(
    file: RawFile, program: Program, function: str, catalog: Mapping[str, Any] | None = None
) -> Source:
    about = _parsed(function, file.data, file, metadataonly=True)[1]
    rows = min(about.number_rows or 0, file.most_rows or limits.MAX_ROWS + 1)
    limits.check_shape(rows, about.number_columns or 0, _MEMORY_PER_CELL)
    settings: dict[str, Any] = {
        "disable_datetime_conversion": True,
        "row_limit": file.most_rows or 0,
    }
    if function not in ("read_xport", "read_por"):
        settings["user_missing"] = True
    with progress.part(0, 0.6):
        frame, about = _parsed(function, file.data, file, **settings)
    names, renaming = column_names([name or "" for name in about.column_names])
    variables, found = {}, {}
    for place, (name, own) in enumerate(zip(names, about.column_names, strict=True)):
        progress.report()
        variables[name] = variable = _variable(about, own, program, catalog or {})
        found[name] = decoded(frame.iloc[:, place], variable, file.options.labels)
    columns = {name: each.values for name, each in found.items()}
    with progress.part(0.7, 1):
        table, text_columns = with_declared_text(
            typed_table(columns, file.options.decimal), columns
        )
    table = table.with_columns(_declared(column, found[column.name]) for column in table.columns)
    counts = {
        "value labels shown in": sum(each.shows_labels for each in found.values()),
        "codes kept in": sum(
            bool(variables[n].value_labels) and not each.shows_labels for n, each in found.items()
        ),
        "declared missing values in": sum(bool(each.missing) for each in found.values()),
    }
    account = [f"{what} {counted(count, 'column')}" for what, count in counts.items() if count]
    unexplained = [
        f"{quoted(name)} ({variable.display})"
        for name, variable in variables.items()
        if found[name].is_numeric and _is_unexplained(variable)
    ]
    advice = " For value labels, put formats.sas7bcat beside the file." * (program == "SAS")
    doubt = f"The format of {listed(unexplained)} was not applied, so the numbers are as stored."
    return Source(
        table,
        file.name,
        kind=program.lower(),
        resolved=ReadOptions(labels=file.options.labels, encoding=file.options.encoding),
        account=(program, *account, *renaming),
        doubts=(doubt + advice,) if unexplained and file.options.labels is not False else (),
        text_columns=text_columns,
    )


def _variable(about: Any, name: str, program: Program, catalog: Mapping[str, Any]) -> Variable:
    display = about.original_variable_types.get(name) or ""
    return Variable(
        program,
        about.column_names_to_labels.get(name) or "",
        about.readstat_variable_types[name],
        display,
        about.variable_measure.get(name) == "ordinal",
        about.variable_value_labels.get(name) or catalog.get(_format_name(display), {}),
        [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, ())],
    )


def _format_name(display: str) -> str:
    """Drop the width and the full stop, as from `SEXF8.`. SAS ignores the case."""
    return display.rstrip("0123456789.").upper()


def _declared(column: Column, found: Decoded) -> Column:
    if found.shows_labels:
        # Labels such as "1 year" or "N/A" are categories, whatever they look like.
        is_text = column.meaning.type == "text"
        column = column.with_meaning(missing=()) if is_text else replace(column, meaning=Meaning())
    elif found.is_numeric and column.meaning.type != "number":
        column = replace(column, meaning=Meaning(type="number", attribute="ratio"))
    if found.levels:
        column = column.with_meaning(attribute="ordinal", levels=tuple(found.levels))
    missing = tuple(sorted({*column.meaning.missing, *found.missing}))
    return column.with_meaning(description=found.description, missing=missing)


def _is_unexplained(variable: Variable) -> bool:
    if variable.value_labels:
        return False
    if variable.program == "SAS":
        return not re.fullmatch(_BUILT_IN, variable.display)
    return bool(re.match(r"%-?t[^yg]|.*(DATE|TIME)", variable.display))


class _Reporting(io.BytesIO):
    """Bytes that report how far they have been read, which also lets other threads run."""

    def readinto(self, buffer: Any) -> int:
        progress.report(self.tell() / max(1, len(self.getvalue())))
        return super().readinto(buffer)


def _parsed(function: str, data: bytes, file: RawFile, what: str = "it", **settings: Any) -> Any:
    import pyreadstat

    if file.options.encoding and function != "read_por":
        settings["encoding"] = file.options.encoding
    try:
        stream = io.BufferedReader(_Reporting(data), 2**16)
        return getattr(pyreadstat, function)(stream, **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        # ReadStat takes a cancellation for a failure to read.
        progress.report()
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise WorkbenchError(f"{what} is not in the encoding expected. Choose one.") from error
        raise WorkbenchError(
            f"{what} is damaged, encrypted or of another kind ({error})."
        ) from error
