from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """The graph includes imports inside functions and under `TYPE_CHECKING`."""
    graph = grimp.build_graph("workbench", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "workbench.gui.application" in imports["workbench.__main__"]
    # A circle raises CycleError, which names its modules.
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
