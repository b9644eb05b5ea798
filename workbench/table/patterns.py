"""Regular expressions that users write. RE2 runs in linear time, so none can hang."""

import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, texts
from workbench.wording import quoted


def fits_whole(text: Array, pattern: str) -> Array:
    """Whether the pattern covers all of each value."""
    try:
        # Alone first: the brackets around it would otherwise pair up with stray ones.
        pc.match_substring_regex(texts([""]), pattern)
        anchored = f"^(?:{pattern})$"
        pc.match_substring_regex(texts([""]), anchored)
    except pa.ArrowInvalid as error:
        cause = str(error).removeprefix("Invalid regular expression: ")
        raise WorkbenchError(f"The pattern {quoted(pattern)} cannot be used: {cause}.") from error
    return pc.match_substring_regex(text, anchored)
