"""Two months of an invented office workbook: open invoices, and a sheet of cost centres."""

import math
import random
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter

CENTRES = {
    "CC-10": ("Facilities", "Harbour Road"),
    "CC-20": ("Finance", "Harbour Road"),
    "CC-30": ("Marketing", "Mill Lane"),
    "CC-40": ("Research", "Mill Lane"),
    "CC-50": ("Sales", "Harbour Road"),
}
NEW_CENTRE = {"CC-60": ("Support", "Mill Lane")}
SUPPLIERS = (
    "Alder Print", "Birch Couriers", "Cedar Catering", "Hazel Software",
    "Larch Cleaning", "Maple Travel", "Rowan Stationery", "Willow Furniture",
)  # fmt: skip
# The first was typed in cents. The second is as large as it looks.
MISTYPED, LARGE = "INV-1004", "INV-1009"


class Invoice(NamedTuple):
    number: str
    day: date
    supplier: str
    centre: str
    amount: float


def january() -> list[Invoice]:
    amounts = {MISTYPED: 48_000.0, LARGE: 19_500.0}
    invoices = _month(1, range(1001, 1241), [*CENTRES])
    return [each._replace(amount=amounts.get(each.number, each.amount)) for each in invoices]


def february() -> list[Invoice]:
    """Some invoices are still open, and Marketing's new ones are eight times as large."""
    still_open = [each for each in january() if int(each.number[4:]) % 5 == 4]
    new = _month(2, range(1241, 1451), [*CENTRES, *NEW_CENTRE])
    new = [e._replace(amount=round(e.amount * 8, 2)) if e.centre == "CC-30" else e for e in new]
    # The newest come first this time, so no invoice is in the row where it was.
    return [*still_open, *new][::-1]


def _month(month: int, numbers: range, centres: list[str]) -> list[Invoice]:
    chance, invoices = random.Random(month), []
    for place, number in enumerate(numbers):
        supplier = chance.choice(SUPPLIERS)
        written = chance.choices((supplier, f"{supplier} ", supplier.upper()), (30, 2, 1))[0]
        day = date(2025, month, 1 + place * 28 // len(numbers))
        amount = round(math.exp(chance.gauss(6, 0.4)), 2)
        invoices.append(Invoice(f"INV-{number}", day, written, chance.choice(centres), amount))
    return invoices


def write_workbooks(first: Path, second: Path) -> None:
    _write(first, "January", "Amount", january(), CENTRES)
    _write(second, "February", "Net amount", february(), CENTRES | NEW_CENTRE)


def _write(
    path: Path, month: str, amount: str, invoices: list[Invoice], centres: dict[str, Any]
) -> None:
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"created": datetime(2025, 3, 1)})
        bold = book.add_format({"bold": True})
        money = book.add_format({"num_format": "#,##0.00"})
        days = book.add_format({"num_format": "dd/mm/yyyy"})
        sheet = book.add_worksheet(month)
        sheet.set_column(0, 4, 18)
        sheet.merge_range(0, 0, 0, 4, f"Open invoices at the end of {month} 2025", bold)
        sheet.merge_range(2, 0, 2, 1, "Invoice", bold)
        sheet.write_row(3, 0, ("number", "date"), bold)
        for place, heading in enumerate(("Supplier", "Cost centre", amount), start=2):
            sheet.merge_range(2, place, 3, place, heading, bold)
        for row, invoice in enumerate(invoices, start=4):
            for place, style in enumerate((None, days, None, None, money)):
                sheet.write(row, place, invoice[place], style)
        last, total = len(invoices) + 4, round(sum(each.amount for each in invoices), 2)
        sheet.write(last, 0, "Total", bold)
        sheet.write_formula(last, 4, f"=SUM(E5:E{last})", money, total)
        sheet = book.add_worksheet("Cost centres")
        sheet.set_column(0, 2, 18)
        sheet.write_row(0, 0, ("Cost centre", "Department", "Site"), bold)
        for row, (code, facts) in enumerate(centres.items(), start=1):
            sheet.write_row(row, 0, (code, *facts))
