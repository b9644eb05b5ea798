"""Admissions to an invented hospital: first as they should be, then as they were typed."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta

Row = dict[str, str]

ADMISSIONS = 980
RULES = [
    {"rule": "range", "column": "age", "min": 0, "max": 110},
    {"rule": "range", "column": "systolic_bp", "min": 60, "max": 260},
    {"rule": "range", "column": "total_cost", "min": 0},
    {"rule": "formula", "formula": "discharged >= admitted"},
    {"rule": "formula", "formula": 'lower(smoker) not in ["no", "n"] or is_missing(pack_years)'},
]

_WOMEN = """Amara Beatriz Chloé Dagny Elif Farah Greta Hana Imogen Jia Kirsten Leila Marta Nadia
    Olive Priya Renée Sofia Tamsin Uma Vera Wanda Yasmin Zoë Alice Bronwyn Carmen Delia"""
_MEN = """Anders Bashir Callum Dmitri Emeka Felix Gideon Hugo Idris José Kenji Lucas Mateo Nikhil
    Oscar Pavel Quentin Rafael Søren Tobias Umar Victor Wesley Xavier Yusuf Arthur Bruno Cedric"""
_SURNAMES = """Abara Bellamy Castellano Dufresne Eriksen Fontaine Gallagher Haddad Ivanov Jansen
    Kowalski Lindqvist Müller Nakamura Okafor Petrov Quigley Ramírez Sandoval Thackeray Underhill
    Varga Whitlock Yamada Zielinski Ashworth Brennan Choudhury Delacroix Ellery Farrow Greaves
    Hollis Iqbal Jovanovic Kimura Lachance Marchetti Novak Oyelaran Pemberton Rahman Sørensen
    Tanaka Ulrich Vasquez Winslow Yilmaz Acosta Blackwood Carvalho Donnelly Eastman Fairbanks"""
_TOWNS = {
    "Alderwick": ("04101", "04102", "04103"),
    "Brackenford": ("04210", "04211"),
    "Copper Falls": ("04330", "04332"),
    "Dunmarsh": ("04401",),
    "Eastmere": ("04530", "04531"),
    "Foxhollow": ("04652",),
    "Saint-Rémy": ("04769",),
}
# Each ward's daily rate and diagnoses.
_WARDS = {
    "Cardiology": (1240, ("Heart failure", "Atrial fibrillation", "Angina")),
    "Respiratory": (860, ("Pneumonia", "Asthma", "Bronchitis")),
    "Orthopaedics": (980, ("Hip fracture", "Knee replacement")),
    "Neurology": (1150, ("Stroke", "Epilepsy")),
    "General Medicine": (640, ("Diabetes", "Cellulitis", "Kidney infection")),
}
_ALLERGENS = ("penicillin", "latex", "aspirin", "peanuts", "pollen", "shellfish")
_NOTES = (
    ("Lives alone", "Lives with family", "Came in by ambulance", "Referred by the family doctor"),
    ("slept well on the ward", "needed help with meals", "walked unaided", "asked to leave early"),
    ("Follow up in two weeks.", "No follow-up needed.", "A home visit is booked."),
)


@dataclass
class Spoiled:
    rows: list[Row]
    # Each planted problem: the row itself, the column ("" for all of it), its kind, the truth.
    planted: list[tuple[Row, str, str, str]] = field(default_factory=list)


def admissions(seed: int = 11) -> list[Row]:
    chance = random.Random(seed)
    patients: list[Row] = []
    days = sorted(chance.randrange(360) for _ in range(ADMISSIONS))
    rows = []
    for number, day in enumerate(days):
        if number > 60 and chance.random() < 0.16:
            patient = chance.choice(patients[:-40])
        else:
            patients.append(patient := _patient(chance, len(patients)))
        rows.append(_admission(chance, number, date(2025, 1, 2) + timedelta(day), patient))
    return rows


def _patient(chance: random.Random, number: int) -> Row:
    sex, town = chance.choice("FM"), chance.choices(list(_TOWNS), (6, 4, 3, 2, 3, 1, 2))[0]
    height = chance.gauss(163 if sex == "F" else 176, 7)
    smoker = chance.random() < 0.24
    allergies = sorted(chance.sample(_ALLERGENS, chance.choices((0, 1, 2), (5, 3, 2))[0]))
    given = chance.choice((_WOMEN if sex == "F" else _MEN).split())
    return {
        "patient_id": f"P{20_000 + 7 * number + chance.randrange(7)}",
        "name": f"{given} {chance.choice(_SURNAMES.split())}",
        "sex": sex,
        "birth_date": str(date(2025, 1, 1) - timedelta(365.25 * chance.triangular(19, 97, 71))),
        "phone": f"{chance.randrange(201, 990)}-555-01{chance.randrange(100):02}",
        "city": town,
        "zip": chance.choice(_TOWNS[town]),
        "mass": f"{chance.gauss(26.5, 3.6) * (height / 100) ** 2:.0f} kg",
        "height": f"{height:.0f} cm",
        "smoker": "Yes" if smoker else "No",
        "pack_years": str(chance.randint(2, 45)) if smoker else "",
        "allergies": "; ".join(allergies) or "None",
    }


def _admission(chance: random.Random, number: int, day: date, patient: Row) -> Row:
    ward = chance.choices(list(_WARDS), (5, 4, 3, 2, 5))[0]
    rate, diagnoses = _WARDS[ward]
    born = date.fromisoformat(patient["birth_date"])
    age = day.year - born.year - ((day.month, day.day) < (born.month, born.day))
    nights = 1 + round(chance.gammavariate(2.2, 1.6))
    risk = 0.02 + 0.003 * (age - 19) + 0.015 * nights + 0.1 * (patient["smoker"] == "Yes")
    admission_id = f"A{10_001 + number}"

    def of_patient(*names: str) -> Row:
        return {name: patient[name] for name in names}

    return {
        "admission_id": admission_id,
        "name": patient["name"],
        "age": str(age),
        "city": patient["city"],
        "ward": ward,
        "admitted": str(day),
        "discharged": str(day + timedelta(nights)),
        "mass": patient["mass"],
        "systolic_bp": f"{chance.gauss(112 + age / 3, 14):.0f}",
        "glucose": f"{chance.lognormvariate(1.8, 0.18):.1f}",
        **of_patient("smoker", "pack_years"),
        "nights": str(nights),
        "daily_rate": str(rate),
        "total_cost": str(rate * nights),
        "diagnosis": chance.choice(diagnoses),
        **of_patient("patient_id", "sex", "birth_date", "height", "zip", "phone", "allergies"),
        "lab_code": "".join(chance.choices("BCDGHKLMRTX", k=3)) + str(chance.randrange(10, 100)),
        "notes": "{} and {}. {}".format(*map(chance.choice, _NOTES)),
        "site": "Main campus",
        "fax": "207-555-0199" if number % 400 == 399 else "",
        "billing_ref": admission_id,
        "readmitted": "Yes" if chance.random() < risk else "No",
    }


def spoiled(seed: int = 11) -> Spoiled:
    chance = random.Random(seed + 1)
    table = Spoiled(admissions(seed))
    _repeat_rows(table, chance)
    # Rows that were repeated stay as they are, and any other cell is spoiled at most once.
    taken = {(id(row), column) for row, *_ in table.planted for column in row}

    def spoil(
        column: str,
        kind: str,
        count: int,
        change: Callable[[Row], str] | str,
        where: Callable[[Row], object] = bool,
    ) -> None:
        free = [row for row in table.rows if (id(row), column) not in taken and where(row)]
        # One case of each lands near the top, where a newcomer looks first.
        for row in [free[chance.randrange(min(30, len(free) // 8))], *chance.sample(free, count)]:
            new = change if isinstance(change, str) else change(row)
            if (id(row), column) not in taken and new != row[column]:
                taken.add((id(row), column))
                table.planted.append((row, column, kind, row[column]))
                row[column] = new

    def later(row: Row, column: str, days: int) -> str:
        return str(date.fromisoformat(row[column]) + timedelta(days))

    def typo(text: str) -> str:
        at = chance.randrange(1, len(text) - 2)
        swapped = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
        return chance.choice((swapped, text[:at] + text[at + 1 :]))

    def feet(row: Row) -> str:
        return "{}'{}\"".format(*divmod(round(int(row["height"][:-3]) / 2.54), 12))

    def holds(column: str, *values: str) -> Callable[[Row], bool]:
        return lambda row: any(value in row[column] for value in values)

    spoil("discharged", "consistency", 5, lambda r: later(r, "admitted", -chance.randint(2, 20)))
    spoil("total_cost", "consistency", 6, lambda r: str(int(r["total_cost"]) + 450))
    spoil("age", "consistency", 4, lambda r: str(int(r["age"]) - 12))
    spoil("pack_years", "consistency", 3, "12", holds("smoker", "No"))
    spoil("city", "consistency", 6, "Dunmarsh", holds("city", "Alderwick", "Eastmere"))
    spoil("city", "consistency", 1, lambda r: r["diagnosis"])
    spoil("age", "range", 2, lambda r: chance.choice(("250", "-4", "187")))
    spoil("total_cost", "range", 2, lambda r: "-" + r["total_cost"])
    spoil("glucose", "range", 3, lambda r: r["glucose"].replace(".", ""))
    spoil("sex", "range", 1, "7")
    spoil("systolic_bp", "outlier", 3, lambda r: str(chance.randint(212, 248)))
    spoil("age", "gap", 24, "")
    spoil("city", "gap", 7, "")
    spoil("mass", "gap", 18, lambda r: chance.choice(("N/A", "?", "")))
    spoil("diagnosis", "gap", 6, "NULL")
    spoil("glucose", "gap", 14, "-999")
    spoil("systolic_bp", "gap", 11, "0")
    spoil(
        "name", "format", 14, lambda r: chance.choice((" {}", "{} ", "{}\u200b")).format(r["name"])
    )
    spoil("city", "format", 8, lambda r: r["city"] + chance.choice((" ", "\u00a0")))
    spoil("city", "format", 5, "Saint-RÃ©my", holds("city", "Rémy"))
    spoil("ward", "format", 22, lambda r: chance.choice((str.upper, str.lower))(r["ward"]))
    spoil("admitted", "format", 34, lambda r: f"{date.fromisoformat(r['admitted']):%d/%m/%Y}")
    spoil("birth_date", "format", 12, lambda r: f"{date.fromisoformat(r['birth_date']):%d %b %Y}")
    spoil("total_cost", "format", 28, lambda r: f"${int(r['total_cost']):,}")
    spoil("mass", "format", 40, lambda r: f"{int(r['mass'][:-3]) * 2.2046:.0f} lb")
    spoil("height", "format", 25, feet)
    spoil("smoker", "format", 30, lambda r: chance.choice((r["smoker"][0], r["smoker"].lower())))
    spoil("phone", "format", 6, lambda r: r["phone"].replace("-", "")[:-1])
    spoil("lab_code", "format", 3, lambda r: chance.choice(("7-Oct", "4.41E+13", "12-Mar")))
    spoil("discharged", "type", 1, lambda r: chance.choice(("2025-02-30", "2025-13-04")))
    spoil("systolic_bp", "type", 3, lambda r: chance.choice(("high", "refused")))
    spoil("city", "spelling", 9, lambda r: typo(r["city"]))
    spoil("diagnosis", "spelling", 8, lambda r: typo(r["diagnosis"]))
    spoil("ward", "spelling", 7, "Cardio", holds("ward", "Cardiology"))
    spoil(
        "allergies",
        "spelling",
        3,
        lambda r: r["allergies"].replace("penicillin", "penicilin"),
        holds("allergies", "penicillin;", "; penicillin"),
    )
    return table


def _repeat_rows(table: Spoiled, chance: random.Random) -> None:
    originals = [table.rows[13], *chance.sample(table.rows[40:], 19)]
    for number, original in enumerate(originals):
        copy, kind = dict(original), "duplicate"
        if 10 <= number < 13:
            copy["name"] = copy["name"].upper()
        elif 13 <= number < 18:
            # Typed in a second time, under a new number.
            kind = "near_duplicate"
            copy["admission_id"] = copy["billing_ref"] = f"A{11_001 + number}"
            copy["name"] = copy["name"][:-2] + copy["name"][-1]
        elif number >= 18:
            kind = "consistency"
            copy["readmitted"] = "No" if copy["readmitted"] == "Yes" else "Yes"
        table.rows.insert(table.rows.index(original) + chance.randint(1, 3), copy)
        table.planted += [(original, "", kind, ""), (copy, "", kind, "")]
