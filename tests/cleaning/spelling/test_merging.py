"""The clusters that the spelling dialog shows, and the steps that it makes."""

from tests.support import cells, project_of
from workbench.cleaning.spelling.merging import open_clusters, respelling
from workbench.engine.verdicts import Judged


def test_a_word_is_respelt_within_its_cells_and_keeps_their_case():
    streets = [f"{number} Mill Street" for number in range(1, 30)]
    project = project_of(address=[*streets, "77 Church Stret,", "9 HIGH STRET"])
    table = project.table
    column, judged = table["address"], Judged([], table)
    [cluster], count = open_clusters(table, column, judged, most=10)
    [variant] = cluster.variants
    assert (count, cluster.usual.text, variant.count, variant.is_word) == (1, "Street", 2, True)
    [step] = respelling(table, column, judged, {variant: "Road", cluster.usual: "Road"})
    project.apply(step)
    assert cells(project, "address")[-3:] == ["29 Mill Road", "77 Church Road,", "9 HIGH ROAD"]


def test_a_column_with_no_clusters_gives_none():
    table = project_of(name="a|b|c").table
    assert open_clusters(table, table["name"], Judged([], table), 10, first="a") == ([], 0)
