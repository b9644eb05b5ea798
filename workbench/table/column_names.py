"""What the name of a column suggests about its values."""

import re

KEY_WORDS = {"id", "key", "index", "uuid", "guid"}
CODE_WORDS = {"zip", "zipcode", "postcode", "postal", "phone", "fax", "code", "isbn", "ssn"}
DOTTED_CODE_WORDS = {"version", "ver", "firmware", "icd", "icd9", "clause", "telephone", "tel"}
_COUNTING_WORDS = {"year", "yr", "quarter", "month", "week", "day", "date", "period", "no", "nr"}
_PEOPLE = """first last full given family middle maiden nick surname forename firstname lastname
    fullname author authors patient customer client employee student person contact member owner
    player doctor teacher user username pupil manager supervisor guest applicant athlete vorname
    nachname familienname nom prénom prenom nombre apellido apellidos nome cognome sobrenome naam
    voornaam achternaam"""
_PEOPLE_BY_ROLE = r"(\w+ed|sold|paid|written) by|(reports|assigned) to"


def name_words(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_people(name: str) -> bool:
    words = name_words(name)
    if words in (["name"], ["names"]) or re.fullmatch(_PEOPLE_BY_ROLE, " ".join(words)):
        return True
    return not set(_PEOPLE.split()).isdisjoint(words) and (len(words) == 1 or "name" in words)


def counts_on(name: str) -> bool:
    """Whether the name is that of a period or a running number, which later files carry on."""
    words = name_words(name)
    return not _COUNTING_WORDS.isdisjoint(words[-1:]) and "per" not in words
