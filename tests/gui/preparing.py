"""Using the Prepare panels."""

from PySide6.QtCore import QPoint

from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.features.comparing import ComparePanel
from workbench.gui.tools import declared

LONG_NAME = "a name that goes on and on " * 5
DEGENERATE = [
    "a,b\n",
    "a,b\n1,\n",
    "a,b\n7,x\n7,\n7,x\n",
    "a,b\n1e308,1\n-1e308,\n1e999,3\n5,4\n",
]


def opened(user, title, sub_tab=None):
    user.menu("Prepare", title)
    panel = user.space.panels[title]
    if sub_tab is None:
        return panel
    user.tab(panel, sub_tab)
    return panel.panels[sub_tab]


def every_panel(user):
    """Shows each that previews a step in turn, sub-tabs included."""
    for each in declared()[0]:
        is_feature = each.side == "right" and ".features." in each.make.__module__
        # It needs a second table, so test_comparing.py puts it through the same trials.
        if is_feature and each.make is not ComparePanel:
            user.space.reveal(each.title)
            panel = user.space.panels[each.title]
            if isinstance(panel, SubTabs):
                for number in range(panel.count()):
                    panel.setCurrentIndex(number)
                    yield panel.panels[panel.tabText(number)]
            else:
                yield panel


def apply(user, step):
    user.document.act("Applying", lambda project: project.apply(step))
    user.settle()


def commit(user, button):
    """Preview with this button and apply. Returns the last entry of the log."""
    user.click(button)
    user.click(user.space.preview_bar.apply)
    return user.document.project.steps[-1]


def bars(bar_list):
    return {bar.name: bar.figure for bar in bar_list.bars}


def click_bar(user, bar_list, name):
    place = next(n for n, bar in enumerate(bar_list.bars) if name in bar.name)
    user.click(bar_list, QPoint(20, bar_list.line_height * place + 10))
