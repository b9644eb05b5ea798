import pytest

from tests.support import cells, flagged

STOCK = "item,qty,bay\nbolt,40,A\nnut,15,B\npin,7,C\nrod,2,D\n"


def found(project):
    return {
        (finding.title, finding.confidence, bool(finding.fix)): [
            row for part in finding.flagged for row in part.rows.tolist()
        ]
        for finding in project.check()
        if finding.kind == "structure"
    }


@pytest.mark.parametrize(
    ("more", "finding"),
    [
        ("cog,9", ("Rows with too few cells", "likely", False)),
        ("cog,9,E,spare", ("Rows with too many cells", "sure", False)),
        ('"cog,9,E\nwasher 6",1,F', ("Rows swallowed by a quote", "likely", False)),
        ('"cog,9,E\nhub,1,F', ("Quotes that are never closed", "likely", False)),
        ("cog,#REF!,E", ("Spreadsheet errors", "sure", False)),
        ("\ufeffItem,QTY,bay\ncog,9,E", ("Repeated headers", "sure", True)),
        ("Total,64,", ("Totals rows", "likely", True)),
        (",64,", ("Totals rows", "likely", True)),
        ("Total,99,", ("Rows labelled as totals", "likely", False)),
        ("Subtotal,64,\ncog,9,E", ("Totals rows", "likely", True)),
        ("Subtotal,60,\ncog,9,E", ("Rows labelled as totals", "likely", False)),
        ("Figures are provisional,,", ("Last rows that read as notes", "likely", False)),
        ("\ncog,,", ("Nearly empty last rows", "possible", False)),
        ("Source: the depot", ("Footnotes", "likely", True)),
        ("\nCounted by hand,,", ("Footnotes", "likely", True)),
        ("Maria del Carmen de la Cruz,,", ("Nearly empty last rows", "possible", False)),
        ("cog,,", ("Nearly empty last rows", "possible", False)),
    ],
)
def test_an_odd_row_is_flagged_until_it_is_gone(open_text, more, finding):
    project = open_text(STOCK + more)
    assert found(project) == {finding: [5]}
    project.apply({"step": "delete_rows", "rows": [1]})
    assert found(project) == {finding: [5]}
    project.apply({"step": "delete_rows", "rows": [5]})
    assert found(project) == {}


@pytest.mark.parametrize(
    "text",
    [
        STOCK,
        STOCK + "Total,64,E\n",
        STOCK + "cog,#N/A,E\n",
        STOCK + "cog,9,E,\n",
        'id,address\n1,"Flat 2\nEly, UK"\n2,"3 Mill Rd\nRye, UK"\n',
        "name,note\nAna,late\nBo,early\nCy,\n",
        "name,a,b\nAna,1,2\nBo,,\nCy,3,4\nDi,,\n",
        "name,age,mass\nAna,n/a,unknown\nBo,1,2\nCy,3,4\n",
    ],
)
def test_ordinary_rows_are_left_alone(open_text, text):
    assert found(open_text(text)) == {}


@pytest.mark.parametrize(
    ("more", "column", "after"),
    [("cog,9", "bay", "E"), ("cog,9,E,x", "surplus", ""), ("cog,#REF!,E", "qty", "9")],
)
def test_a_repair_closes_the_finding(open_text, more, column, after):
    project = open_text(STOCK + more)
    project.apply({"step": "edit_cell", "row": 5, "column": column, "after": after})
    assert flagged(project, "structure") == set()
    project.undo()
    assert flagged(project, "structure")


def test_a_shifted_row_with_an_empty_last_cell_is_noticed(open_text):
    project = open_text("name,town,note\n" + "Ana,Ely,\n" * 12 + "Doe, Jo,Rye,\n")
    assert found(project) == {("Rows with a separator too many", "possible", False): [13]}


@pytest.mark.parametrize("units", [",kg,cm", ",(kg),", "----,----,------"])
def test_a_row_of_units_is_flagged(open_text, units):
    project = open_text(f"name,mass,height\n{units}\nAna,60,170\nBo,70,180\n")
    assert found(project) == {("A second header row", "likely", False): [1]}
    assert project.table["mass"].meaning.type == "number"


def test_accepting_leaves_the_data_with_its_own_types(open_text):
    project = open_text(STOCK + STOCK.split()[0] + "\ncog,6,E\nTotal,70,\n\nNote: counted twice\n")
    project.accept("likely")
    assert cells(project, "item") == ["bolt", "nut", "pin", "rod", "cog"]
    assert project.to_pandas().qty.sum() == 70
