"""A column's logical type, format and role, recorded beside the cells without altering them."""

from typing import Literal

from workbench.declarations import Declared

ValueType = Literal["text", "number", "date"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]
# The first and the last year of a range, at most 99 apart.
Years = tuple[int, int]
Attribute = Literal[
    "nominal", "symmetric_binary", "asymmetric_binary", "ordinal", "interval", "ratio"
]
Role = Literal["feature", "target", "identifier", "ignored"]

ISO_DATE = "YYYY-MM-DD"


class Meaning(Declared):
    type: ValueType = "text"
    attribute: Attribute = "nominal"
    # The user chose the attribute type, so nothing about the values overrules it.
    declared: bool = False
    role: Role = "feature"
    # The description is in the user's own words.
    description: str = ""
    # A formula for the rows where a gap is no problem and is never filled; "true" for all rows.
    not_applicable: str = ""
    # These markers stand for a missing value, as an empty cell does.
    missing: tuple[str, ...] = ()
    # The order of an ordinal column's values.
    levels: tuple[str, ...] = ()

    # The mark is None while values such as 1,234 could be read either way.
    decimal: DecimalMark | None = "."
    thousands: str = ""
    # The unit, as it is written around each number: "$", " kg".
    prefix: str = ""
    suffix: str = ""

    # The order is None while values such as 04/07/2031 could be read either way.
    date_order: DateOrder | None = None
    date_format: str = ISO_DATE
    # The years that two digits may stand for. Any other two-digit year has no century.
    years: Years | None = None

    # The values are no longer in the source's unit, so what was known of their range is void.
    rescaled: bool = False

    @property
    def unit(self) -> str:
        return (self.prefix + self.suffix).strip()

    @property
    def is_quantity(self) -> bool:
        """Whether arithmetic on the values makes sense."""
        return self.type == "number" and self.role != "identifier" and self.attribute != "nominal"
