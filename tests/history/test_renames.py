from tests.support import cells, flagged, project_of


def test_rules_and_conditions_follow_a_renamed_column():
    project = project_of(car="no|yes|yes|yes", seats="|4|40|")
    project.add_rule({"rule": "formula", "formula": 'car = "no" or seats < 10'})
    project.add_rule({"rule": "allowed", "column": "car", "values": ["yes", "no"]})
    condition = {"where": "if", "condition": 'car = "no"'}
    project.apply({"step": "declare_not_applicable", "columns": "seats", **condition})
    project.apply({"step": "rename_column", "column": "car", "name": "has car"})
    assert project.rules[0].describe() == '`has car` = "no" or seats < 10'
    assert project.rules[1].reads() == ("has car",)
    assert (3, "seats") in flagged(project, "consistency")
    project.apply({"step": "impute", "columns": "seats"})
    assert cells(project, "seats") == ["", "4", "40", "22"]


def test_a_limit_follows_only_while_the_unit_stays():
    for unit, reads in (("kg", "mass_kg"), ("lb", "mass")):
        project = project_of(mass="70 kg|71 kg|72 kg|157 lb")
        project.add_rule({"rule": "range", "column": "mass", "max": 100})
        project.apply({"step": "convert_units", "columns": "mass", "unit": unit})
        assert project.rules[0].reads() == (reads,)
