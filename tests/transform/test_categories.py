"""Lumping a column's rare values."""

from tests.support import cells, project_of

LUMP = {"step": "lump_rare", "columns": ["pet"]}


def lumped(values, **parameters):
    project = project_of(pet=values)
    project.apply(LUMP | parameters)
    return "|".join(cells(project, "pet"))


def test_rare_values_are_lumped_and_gaps_stay():
    assert lumped("cat|cat |dog|dog|eel||N/A|rat") == "cat|cat |dog|dog|Other||N/A|Other"
    assert lumped("cat|cat|cat|dog|dog", min_count=3, name="Rest") == "cat|cat|cat|Rest|Rest"


def test_an_other_that_is_there_takes_no_place():
    pets = "Other|Other|Other|Other|cat|cat|cat|dog|dog"
    assert lumped(pets, max_levels=1) == "Other|Other|Other|Other|cat|cat|cat|Other|Other"


def test_lumped_numbers_become_labels():
    project = project_of(pet="1|1|2|2.0|7")
    project.apply(LUMP)
    assert project.to_pandas()["pet"].tolist() == ["1", "1", "2", "2.0", "Other"]


def test_only_training_rows_decide_what_is_rare():
    project = project_of(pet="cat|cat|dog|dog|dog|cat", part="a|a|a|b|b|b")
    project.apply({"step": "split", "method": "by_value", "column": "part", "test_value": "b"})
    assert project.apply(LUMP).learned == {"pet": ["cat"]}
    assert cells(project, "pet") == ["cat", "cat", "Other", "Other", "Other", "cat"]
