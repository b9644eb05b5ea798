"""A fix to text that is applied in bulk says what the cell said, and writes it no worse."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import cells, project_of

OTHERS = ["Other thing", "Third Kind", "Fourth Sort"] * 6


def project_with(values, name="value"):
    return project_of(id=[f"r{row}" for row in range(len(values))], **{name: values})


def changes(values, name="value", confidence="likely"):
    project = project_with(values, name)
    project.accept(confidence)
    pairs = zip(values, cells(project, name), strict=True)
    return {before: after for before, after in pairs if before != after}


def pairs(*lines):
    return [pair.split(">") for line in lines for pair in line.split("|")]


@pytest.mark.parametrize(
    ("odd", "usual"),
    pairs(
        "Rmoe>Rome|Managment>Management|Chicgo>Chicago|Marketting>Marketing|Cardiolgy>Cardiology",
        "LEEkDS>LEEDS|Sao Paulo>São Paulo|Self employed>Self-employed|NewYork>New York",
        "U.S.A.>USA|Canada.>Canada|Salt & Pepper>Salt and Pepper|Hauptstrase>Hauptstraße",
        "LEEDS>Leeds|lEEDS>Leeds|New york>New York|Usa>USA|Mcdonald>McDonald|Iphone>iPhone",
        "GIESSEN>Gießen|ΒΟΛΟΣ ΝΕΟΣ>Βολος Νεος|İZMİR>İzmir|KIRIKKALE>Kırıkkale|mg/dl>mg/dL",
        "Ma\u0301laga>Málaga",
    ),
)
def test_a_clear_slip_is_restated(odd, usual):
    assert changes([*[usual] * 20, *OTHERS, odd]) == {odd: usual}


@pytest.mark.parametrize(
    ("rare", "common"),
    pairs(
        "nmol/L>pmol/L|Mg>mg|mg>Mg|5 Mg>5 mg|Mbps>MBps|1m>1M|Co>CO|decaliter>deciliter",
        "Diethylamine>Dimethylamine|Afebrile>Febrile|Reviewee>Reviewer|Contactor>Contractor",
        "Anna Thompsen>Anna Thompson|Allenstown>Allentown|Kristiansund>Kristiansand",
        "Rose>Rosé|Masse>Maße|resign>re-sign|No, more>No more|≥100 mg>100 mg|TNFα>TNF",
        "Aaa>AAA|Brca2>BRCA2|McKay>Mc Kay|Engineer, civil>Civil engineer|Cardio>Cardiology",
        "New York>NewYork|Canada>Canada.|Zürich>Zurich|mmol/L>MMOL/L|ByteDance>Bytedance",
        "MIT Press>MIT press|van Hecke>Van Hecke|UNHCR>Unhcr|macOS>macos|Neo-Soul>NEO-soul",
        "/usr/Bin>/usr/bin|Report.PDF>report.pdf|a.org/managment>a.org/management",
    ),
)
def test_no_other_fact_and_no_worse_writing(rare, common):
    assert changes([*[common] * 40, *OTHERS, rare]) == {}


def test_other_slips_do_not_make_a_term_or_a_symbol_one():
    solvents = ["Ethanol", "Methanol", "Acetone", "Water"] * 14
    assert changes([*solvents, "Acetnoe", "Ethanal"]) == {"Acetnoe": "Acetone"}
    assert changes([*["CO", "Lead", "Ozone"] * 9, "lead", "Co"]) == {"lead": "Lead"}


def test_people_keep_their_hyphens_and_accents():
    names = [*["Ann Marie Cole", "José Ruiz"] * 30, "Ann-Marie Cole", "Jose Ruiz"]
    assert changes(names, "first_name") == {}


def test_a_column_named_for_paths_keeps_its_case_and_spaces():
    assert changes([*["docs/my file"] * 20, "Docs/My File", "docs/my  file"], "path") == {}


def test_a_doubtful_merge_is_still_suggested():
    project = project_with([*["Cardiology"] * 20, *OTHERS, "Cardio"])
    project.accept([finding for finding in project.check() if finding.kind == "spelling"])
    assert cells(project, "value")[-1] == "Cardiology"


def test_a_merge_that_rests_on_another_column_waits():
    roles = ["Manager"] * 12 + ["Clerk"] * 12 + ["Porter"] * 12 + ["Manger"]
    project = project_of(id=range(37), role=roles, grade=[role[0] + "1" for role in roles])
    project.accept("likely")
    assert cells(project, "role") == roles


@pytest.mark.parametrize(
    ("one", "other"), pairs("Eat, then pay>Eat then pay|Part time>Part-time|Color>Colour")
)
def test_two_common_values_stay_apart(one, other):
    assert changes([one] * 25 + [other] * 90) == {}


def test_the_best_capitals_win_and_not_the_commonest():
    values = ["Palo Alto", *["Palo alto"] * 2, "NHS", "Nhs", "nhs", *["Reno", "San Diego"] * 9]
    assert changes(values) == {"Palo alto": "Palo Alto", "Nhs": "NHS", "nhs": "NHS"}


def test_a_column_keeps_a_case_of_its_own():
    assert changes([*["open", "closed"] * 9, "Open"]) == {"Open": "open"}
    assert changes([*["LEEDS", "BRISTOL"] * 9, "Leeds"]) == {"Leeds": "LEEDS"}


def test_a_lone_letter_may_be_a_third_answer():
    assert changes([*["Y", "N"] * 20, "T"]) == {}
    assert changes([*["Y", "N"] * 20, "T", "F"]) == {"T": "Y", "F": "N"}


MEANT = [
    *('{"s": "a  b &amp; RÃ©my"}', "https://a.org/?x=1&amp;y=2", "C:\\My  Files", "  total  = 1"),
    *("<b>A &amp;  B</b>", "&lt;i&gt;a&lt;/i&gt;", "SELECT a  FROM b", "logs/2031/*", "01\x1d17"),
    *("അവന്\u200d", "ภาษา\u200bไทย", "שלום!\u200f", "a    1\nbcd  2", "PÅ…"),
    *("s3://b/a  b", "echo 'a  b'", "x &lt;- 5", "Quoi\u202f?", "one  \ntwo"),
]


def test_characters_that_are_meant_stay_while_their_neighbours_are_mended():
    values = [*["Bern", "Oslo"] * 40, *MEANT, "Le  Mans", "R&eacute;my", " www.a.org/b  c "]
    assert changes(values) == {
        "Le  Mans": "Le Mans",
        "R&eacute;my": "Rémy",
        " www.a.org/b  c ": "www.a.org/b  c",
    }


@pytest.mark.parametrize(
    "values",
    [
        ["KO    310119C", "MSFT  310119C", "GOOGL 310119P"],
        ["a\tb", "cc\td", "e\tfff"],
        ["x = 1", "print(x)", "y = f(x)", "return  x", "    pass"],
    ],
)
def test_spaces_that_lay_out_a_column_stay(values):
    assert changes(values) == {}


def test_a_step_goes_inside_links_and_code_when_told_to():
    project = project_with(["http://a.org/?b=1&amp;c=2", '["a  b"]'])
    for step in ("trim", "mend_text"):
        project.apply({"step": step, "columns": ["value"], "verbatim_too": True})
    assert cells(project, "value") == ["http://a.org/?b=1&c=2", '["a b"]']


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.text("abAB ßİı,1é", min_size=1, max_size=5), min_size=2, max_size=6))
def test_restating_keeps_the_digits_and_the_commas_within(values):
    def kept(text):
        return [c for c in unicodedata.normalize("NFC", text).strip(" ,") if c in ",1"]

    values = [f"Item {value}" for value in values]
    for before, after in changes(values[:2] * 9 + values).items():
        assert kept(before) == kept(after)


@pytest.mark.parametrize("name", ["New York", "Former American senator", "Stoke-on-Trent"])
def test_a_name_keeps_its_capitals_in_a_column_of_small_letters(name):
    small = ["red hill", "green lane", "old town", "east end"] * 8
    assert changes([*small, *[name.lower()] * 12, name]) == {}


@pytest.mark.parametrize(
    ("odd", "usual"),
    pairs("Germeny>Germany|Canida>Canada|Bostom>Boston|Humna Resuorces>Human Resources"),
)
def test_a_wrong_vowel_or_last_key_and_a_slip_in_each_word_are_clear(odd, usual):
    assert changes([*[usual] * 20, *OTHERS, odd]) == {odd: usual}


def test_among_many_slips_a_wrong_first_key_is_one_but_a_kindred_name_is_not():
    slips = dict(pairs("Cardiolgy>Cardiology|Marketting>Marketing|Pharmcy>Pharmacy"))
    slips["Qurgery"] = "Surgery"
    usual = [*slips.values(), "Propane", "Bornheim"] * 30
    assert changes([*usual, *slips, "Propyne", "Dornheim"]) == slips


def test_handles_and_styles_stay():
    assert changes([*["@annsmith", "@maria"] * 30, "@annsmiht"]) == {}
    assert changes([*["color: red;", "margin: 0;"] * 30, 'content: "a  b";']) == {}


def test_among_codes_of_two_capitals_a_small_letter_is_a_slip():
    assert changes([*["OH", "WA", "VT"] * 9, "Wa"]) == {"Wa": "WA"}


def test_a_long_acronym_does_not_yield_to_a_narrow_lead():
    assert changes([*OTHERS, "Cemex", "Cemex", "CEMEX"]) == {}


def test_one_row_in_the_usual_case_does_not_make_many_likely_wrong():
    small = ["retail", "real estate", "steel mills", "banking"] * 8
    found = project_with([*small, *["Oil refining"] * 7, "oil refining"]).findings()
    assert set(found.query("value == 'Oil refining'")["confidence"]) == {"possible"}
