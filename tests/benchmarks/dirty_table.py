"""A seeded, dirty table of any length: 20 columns, about 165 bytes a row."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.io.delimited.writer import csv_fields, csv_lines, header_line
from workbench.table.arrays import joined, texts

SYLLABLES = [consonant + vowel for consonant in "bcdfgklmnprstv" for vowel in "aeiou"]


def dirty_columns(rows, seed=0):
    chance = np.random.default_rng(seed)

    def pick(values):
        return texts(values).take(chance.integers(0, len(values), rows))

    def words(count, length):
        parts = chance.choice(SYLLABLES, (count, length))
        return ["".join(part).title() for part in parts]

    def text(numbers):
        return pa.array(numbers).cast(pa.string())

    def spoiled(good, share, bad):
        return pc.if_else(chance.random(rows) < share, bad, good)

    ids = np.arange(rows)
    towns, town = words(1500, 4), chance.integers(0, 1500, rows)
    city = texts(towns).take(town)
    days = pa.array(np.datetime64("2018-01-01") + chance.integers(0, 2500, rows).astype("m8[D]"))
    amount = chance.integers(1000, 100_000, rows)
    grouped = pc.replace_substring_regex(text(amount), r"(\d{3})$", r",\1")
    quantity, price = chance.integers(1, 20, rows), chance.integers(2, 400, rows)
    return {
        "order_id": joined("ORD-", text(ids + 10_000_000)),
        "customer": joined(pick(words(900, 2)), " ", pick(words(4000, 3))),
        "email": joined("customer.", text(chance.permutation(rows)), "@mail.example.org"),
        "city": spoiled(spoiled(city, 0.02, pc.utf8_upper(city)), 0.02, joined(city, " ")),
        "zip": text(town * 37 + 10_000),
        "placed": spoiled(text(days), 0.05, pc.strftime(days, "%d/%m/%Y")),
        "shipped": text(
            pc.add(days.cast(pa.int32()), chance.integers(0, 9, rows, np.int32)).cast(pa.date32())
        ),
        "amount": spoiled(text(amount), 0.03, grouped),
        "quantity": text(quantity),
        "price": text(price),
        "total": spoiled(text(quantity * price), 0.0005, "17"),
        "age": spoiled(text(chance.integers(18, 90, rows)), 0.03, ""),
        "weight": joined(text(chance.normal(75, 12, rows).round(1)), " kg"),
        "score": text(chance.normal(0, 1, rows).round(7)),
        "rating": spoiled(text(chance.integers(1, 6, rows)), 0.01, "N/A"),
        "status": pick(["open", "paid", "shipped", "returned"]),
        "channel": spoiled(pick(["web", "shop", "telephone"]), 0.0002, "telephnoe"),
        "member": spoiled(pick(["Yes", "No"]), 0.01, "Y"),
        "product": pick(words(300, 4)),
        "discount": joined(text(chance.integers(0, 40, rows)), "%"),
    }


def write_dirty_table(path, rows, seed=0):
    write_columns(path, dirty_columns(rows, seed))


def write_columns(path, columns):
    rows = len(next(iter(columns.values())))
    with path.open("wb") as file:
        file.write(header_line(list(columns)))
        for start in range(0, rows, 500_000):
            file.write(csv_lines([csv_fields(c.slice(start, 500_000)) for c in columns.values()]))
