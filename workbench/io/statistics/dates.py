"""Dates and times, which these programs store as numbers that only a display format explains.

pyreadstat's own conversion knows few of Stata's formats, and wraps a duration at 24 hours.
"""

import re
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.table.arrays import Array, Floats

Program = Literal["SPSS", "Stata", "SAS"]
Kind = Literal["date", "moment", "duration", "months"]

_MILLISECOND, _SECOND, _DAY = 10**3, 10**6, 86_400 * 10**6
_EPOCHS = {"SPSS": "1582-10-14", "Stata": "1960-01-01", "SAS": "1960-01-01"}
# The pattern of a format, what it shows, and its unit in microseconds or else in months.
_FORMATS: dict[Program, list[tuple[str, Kind, int]]] = {
    "SPSS": [
        (r"(DATETIME|YMDHMS)[\d.]*", "moment", _SECOND),
        (r"([AEJS]?DATE|QYR|MOYR|WKYR)[\d.]*", "date", _SECOND),
        (r"[DM]?TIME[\d.]*", "duration", _SECOND),
    ],
    "Stata": [
        (r"%-?t?d.*", "date", _DAY),
        (r"%-?tc[Hh][HhMmSsAa:._]*", "duration", _MILLISECOND),
        (r"%-?tc.*", "moment", _MILLISECOND),
        (r"%-?tm.*", "months", 1),
        (r"%-?tq.*", "months", 3),
        (r"%-?th.*", "months", 6),
    ],
    "SAS": [
        (
            r"(DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX)|NLDATM[A-Z]*|(E|B|IS)8601D[TNXZ])[\d.]*",
            "moment",
            _SECOND,
        ),
        (
            r"(DATE|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|(WEEK|WORD)DAT[EX]|MONYY|YYMON"
            r"|JULIAN|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)|(E|B|IS)8601DA)[\d.]*",
            "date",
            _DAY,
        ),
        (r"(TIME(AMPM)?|HHMM|MMSS|TOD|(E|B|IS)8601TM)[\d.]*", "duration", _SECOND),
    ],
}
_YEARS = np.array(["0001", "10000"], "datetime64[us]")


def temporal(numbers: Floats, program: Program, display: str) -> Array | None:
    """Return what the numbers stand for, or None if they are no times, or none in any calendar."""
    found = (each for each in _FORMATS[program] if re.fullmatch(each[0], display))
    if not (match := next(found, None)):
        return None
    (_, kind, unit), gaps = match, np.isnan(numbers)
    counts = np.where(gaps, 0, numbers)
    if np.abs(counts).max(initial=0) * unit > (1e5 if kind == "months" else 4e17):
        return None
    whole = np.floor(counts)
    # The whole part is multiplied apart, since a float cannot count microseconds since 1582.
    counts = whole.astype(np.int64) * unit + np.rint((counts - whole) * unit).astype(np.int64)
    if kind == "duration":
        is_clock = ((counts >= 0) & (counts < _DAY)).all()
        return pa.array(counts, mask=gaps).cast(pa.time64("us") if is_clock else pa.duration("us"))
    step = "M" if kind == "months" else "us"
    start = np.datetime64(_EPOCHS[program]).astype(f"datetime64[{step}]")
    moments = (start + counts.astype(f"timedelta64[{step}]")).astype("datetime64[us]")
    if ((moments < _YEARS[0]) | (moments >= _YEARS[1])).any():
        return None
    is_date = kind == "months" or (kind == "date" and not (counts % _DAY).any())
    values = pa.array(moments, mask=gaps)
    return values.cast(pa.date32()) if is_date else values
