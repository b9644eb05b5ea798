"""Seeded tables of invented people, products and orders, with known duplicates."""

import random
from datetime import date, timedelta

import numpy as np
import pandas as pd

_SYLLABLES = [c + v for c in "bdfghklmnprstvz" for v in ("a", "e", "i", "o", "u", "an", "el")]


class Inventor(random.Random):
    def __init__(self, seed=0):
        super().__init__(seed)
        self.given = [self.word(2) for _ in range(120)]
        self.towns = [(self.word(3), str(self.randrange(10_000, 99_999))) for _ in range(25)]
        self.brands = [self.word(2) for _ in range(15)]

    def word(self, syllables):
        return "".join(self.choices(_SYLLABLES, k=syllables)).title()

    def day(self, year, years=1):
        return str(date(year, 1, 1) + timedelta(self.randrange(365 * years)))

    def phone(self):
        return f"{self.randrange(200, 999)}-555-{self.randrange(10_000):04}"

    def place(self):
        city, zip = self.choice(self.towns)
        return {"street": f"{self.randrange(1, 300)} {self.word(3)} Road", "city": city, "zip": zip}

    def people(self, sizes=(1,)):
        home = {"last": self.word(3), "phone": self.phone(), **self.place()}
        names = self.sample(self.given, self.choice(sizes))
        return [{"first": name, "born": self.day(1940, 70), **home} for name in names]

    def households(self):
        return self.people((1, 2, 2, 3, 4))

    def few_households(self):
        return self.people((1,) * 30 + (2,))

    def companies(self):
        name = f"{self.word(3)} {self.choice(('Ltd', 'Group', 'and Sons'))}"
        branches = range(self.choice((1,) * 9 + (3,)))
        return [{"company": name, "phone": self.phone(), **self.place()} for _ in branches]

    def addresses(self):
        place, street = self.place(), f"{self.word(3)} Avenue"
        numbers = self.sample(range(1, 200), self.randint(1, 5))
        return [{**place, "street": f"{number} {street}"} for number in numbers]

    def products(self):
        brand, kind = self.choice(self.brands), self.choice(("Kettle", "Lamp", "Drill", "Tent"))
        name, price = f"{brand} {self.word(3)} {kind}", f"{self.randrange(10, 400)}.99"
        versions = self.sample(("Red", "Green", "White", "20 cm", "35 cm"), self.randint(1, 3))
        return [{"title": f"{name} {v}", "brand": brand, "price": price} for v in versions]

    def orders(self):
        customer = {"customer": f"{self.choice(self.given)} {self.word(3)}", **self.place()}
        return [
            {**customer, "day": self.day(2030), "total": f"{self.uniform(5, 300):.2f}"}
            for _ in range(self.choice((1, 1, 2, 3, 8)))
        ]

    def panel(self):
        firm, staff = {"firm": self.word(4), **self.place()}, self.randrange(20, 900)
        return [{**firm, "year": 2020 + n, "staff": staff + n // 2} for n in range(6)]

    def slip(self, text):
        at = self.choice([at for at, letter in enumerate(text) if letter.isalpha()][1:])
        return text[:at] + self.choice(("", "x", "y" + text[at])) + text[at + 1 :]

    def table(self, kind, size, copies, numbered=False):
        """The columns, and the pairs of row ids that are one record."""
        rows = []
        while len(rows) < size:
            rows += getattr(self, kind)()
        records = list(enumerate(rows))
        for record, row in self.sample(records, copies):
            name = self.choice([name for name, cell in row.items() if str(cell)[-1].isalpha()])
            records.append((record, {**row, name: self.slip(row[name])}))
        self.shuffle(records)
        columns = {name: [row[name] for _, row in records] for name in rows[0]}
        if numbered:
            columns["entry"] = [f"E-{1000 + number}" for number in range(len(records))]
        ids = {}
        for id, (record, _) in enumerate(records, start=1):
            ids.setdefault(record, []).append(id)
        return columns, {tuple(pair) for pair in ids.values() if len(pair) > 1}


def expenses(month, rows=600):
    """One month's expense claims. Its dates, periods and serial numbers are its own."""
    random = np.random.default_rng(month)
    usual = {"Sales": 90, "Legal": 40, "Support": 25, "Design": 60, "Stores": 30}
    team = random.choice(list(usual), rows)
    return pd.DataFrame(
        {
            "claim": [f"C-{month * 10_000 + row}" for row in range(rows)],
            "voucher": month * 5_000 + np.arange(rows) // 3,
            "paid": [f"2031-{month:02}-{day:02}" for day in np.sort(random.integers(1, 29, rows))],
            "period": pd.Timestamp(2031, month, 1).month_name(),
            "batch": [f"B{month * 4 + week}" for week in random.integers(0, 4, rows)],
            "team": team,
            "amount": (pd.Series(team).map(usual) * random.lognormal(0, 0.5, rows)).round(2),
            "km": random.normal(40, 9, rows).round(1),
            "currency": "EUR",
        }
    )
