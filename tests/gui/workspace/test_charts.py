"""Enlarging panels, labelling charts and saving them."""

import xml.etree.ElementTree as ET
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QToolButton

from tests.gui.preparing import LONG_NAME, opened
from workbench.compute.plot_summaries import Cloud
from workbench.gui.theme import apply_theme, colour
from workbench.gui.widgets.charts import show_cloud
from workbench.gui.widgets.drawing import Picture
from workbench.gui.widgets.figure_table import FigureTable
from workbench.gui.widgets.heat_map import HeatMap
from workbench.gui.widgets.plots import Plot
from workbench.gui.widgets.ticks import date_ticks, number_ticks

ODD_NAME = f'<b>"R&D"</b> {LONG_NAME}'.strip()


@pytest.fixture
def analyst(user_with):
    x, noise = np.random.default_rng(0).normal(size=(2, 60)).round(3)
    return user_with(pd.DataFrame({ODD_NAME: x, "b": x + noise}).to_csv(index=False))


@pytest.fixture
def shown(qtbot):
    def shown(widget, width, height):
        qtbot.addWidget(widget)
        widget.resize(width, height)
        widget.show()
        return widget

    apply_theme("dark")
    return shown


def places(user):
    return [(dock.isVisible(), dock.geometry()) for dock in user.space.docks.by_side.values()]


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)


def where(image, tone):
    """The rows and columns of the pixels that have this colour."""
    return np.nonzero(np.abs(pixels(image) - colour(tone).getRgb()).max(axis=2) < 30)


def assert_whole_and_apart(labels, size):
    areas = [label.area.adjusted(1, 1, -1, -1) for label in labels]
    assert all(QRectF(0, 0, size.width(), size.height()).contains(area) for area in areas)
    assert not any(one.intersects(other) for one, other in combinations(areas, 2))


def test_any_side_is_enlarged_and_put_back_as_it_was(analyst):
    docks, panel = analyst.space.docks, analyst.space.panels["Outliers"]
    before, layout, small = places(analyst), docks.roomy_layout, panel.histogram.size()
    for side, tabs in docks.tabs.items():
        analyst.click(tabs.cornerWidget().findChild(QToolButton))
        assert [s for s, dock in docks.by_side.items() if dock.isVisible()] == [side]
        assert tabs.width() > 800
        assert docks.roomy_layout == layout
        analyst.press("Esc")
        assert places(analyst) == before

    analyst.press("F4")
    assert panel.histogram.width() > 2 * small.width()
    assert panel.histogram.height() > small.height()
    analyst.click_plot(panel.histogram, 0, 1)
    assert 0 < len(analyst.shown_rows) < 60
    # Another panel of this side stays large, but a preview needs the grid.
    scaling = opened(analyst, "Scaling")
    assert scaling.width() > 800
    analyst.click(scaling.preview)
    assert places(analyst) == before


def test_a_chart_is_saved_with_whole_names_as_text(analyst, tmp_path):
    def save(text, name):
        menu = QApplication.activePopupWidget()
        chosen = next(each for each in menu.actions() if each.text() == text)
        analyst.click(menu, menu.actionGeometry(chosen).center())
        analyst.pick_file(tmp_path / name)

    heat = opened(analyst, "Features", "Pairs").heat
    click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(9, 9), QPoint(9, 9))
    QApplication.sendEvent(heat, click)
    save("Save “Correlations” as SVG…", "map")
    texts = [each.text for each in ET.parse(tmp_path / "map.svg").findall(".//{*}text")]
    correlation = analyst.document.project.to_pandas().corr().iloc[0, 1]
    assert texts.count(ODD_NAME) == texts.count(f"{correlation:.2f}") == 2
    assert {"Correlations", "Rise together"} < set(texts)

    for name in ("map.png", "map.jpg"):
        analyst.menu("View", "Save a chart…")
        save("Save “Correlations” as PNG…", name)
    size = QSvgRenderer(str(tmp_path / "map.svg")).viewBox().size()
    assert QImage(str(tmp_path / "map.png")).size() == size * 2
    assert not (tmp_path / "map.jpg").exists()


def test_a_rule_for_several_columns_brings_its_scatter_plot_into_view(analyst):
    panel = analyst.space.panels["Outliers"]
    analyst.choose(panel.form.editors["rule"], "Mahalanobis")
    scatter = panel.plots.scatter
    analyst.wait_until(lambda: scatter.visibleRegion().boundingRect() == scatter.rect(), 5)
    assert scatter.mapTo(panel, QPoint()).y() < panel.box.mapTo(panel, QPoint()).y()


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e12, 100), (0, 1e-30), (0, 1e40)])
def test_a_file_shows_outliers_and_shading_where_the_screen_does(shown, offset, scale):
    x, y = np.random.default_rng(0).random((2, 4000)) * scale + offset
    x[0], y[0] = offset + 5 * scale, offset + 3 * scale
    plot = shown(Plot("Cloud", 200), 400, 300)
    show_cloud(plot, Cloud(x, y, np.arange(4000) == 0))
    screen = plot.grab().toImage()
    (saved := QImage(screen)).fill(screen.pixelColor(0, 0))
    with QPainter(saved) as painter:
        plot.draw(painter, plot.size())
    for tone in ("outlier", "accent"):
        on_screen, in_file = where(screen, tone), where(saved, tone)
        assert len(on_screen[0]) > 15
        assert np.mean(in_file, axis=1) == pytest.approx(np.mean(on_screen, axis=1), abs=3)
    # Few readers of SVG know this effect.
    assert b"non-scaling-stroke" not in Picture(plot, "").svg()


def test_labels_of_axes_are_whole_and_apart_for_any_numbers(shown):
    chance, plot = np.random.default_rng(1), shown(Plot("Plot", 60), 266, 120)
    for _ in range(100):
        low = chance.choice([-1, 0, 1]) * 10 ** chance.uniform(-20, 20)
        span = low, low + (abs(low) or 1) * 10 ** chance.uniform(-9, 2)
        plot.start(span, span)
        plot.name_axes(LONG_NAME, LONG_NAME)
        size = QSize(chance.integers(250, 900), chance.integers(110, 500))
        labels = list(plot.labels(size))
        assert_whole_and_apart(labels, size)
        numbers = [label.text for label in labels[:-2]]
        assert len(numbers) >= 3
        assert "…" not in "".join(numbers)


@pytest.mark.parametrize(
    ("ticks", "texts"),
    [
        (number_ticks((1990, 2021))[1], "1990 2000 2010 2020"),
        (number_ticks((0, 2.2e6))[1], "0 500k 1M 1.5M 2M"),
        (number_ticks((0.09, 0.31))[1], "0.1 0.15 0.2 0.25 0.3"),
        (number_ticks((0, 2.2), is_whole=True)[0], "0 1 2"),
        (next(date_ticks((10, 200))), "1970-02 1970-03 1970-04 1970-05 1970-06 1970-07"),
    ],
)
def test_ticks_are_round(ticks, texts):
    assert [text for _, text in ticks] == texts.split()


@pytest.mark.parametrize("width", [250, 700])
def test_the_heat_map_gives_the_values_of_the_most_correlated_features(shown, width):
    numbers = np.random.default_rng(2).normal(size=(40, 200))
    numbers[39] = -numbers[17]
    names = [f"{LONG_NAME}{n}" for n in range(40)]
    heat = shown(HeatMap("Map"), width, 900)
    for shows_all in (True, False):
        heat.show_matrix(np.corrcoef(numbers), names, shows_all)
        labels = list(heat.labels(heat.grid))
        assert_whole_and_apart(labels, QSize(width, heat.heightForWidth(width)))
    features = heat.grid.features.tolist()
    square = heat.grid.square(features.index(17), features.index(39))
    assert [label.text for label in labels if square.contains(label.area)] == ["-1"]
    assert heat.tip_at(square.center()) == f"{names[17]} and {names[39]}: -1.00"
    assert heat.tip_at(QPointF(1, square.center().y())) == names[17]
    assert labels[-1].text == f"The {len(features)} most correlated of 40 features"


def test_long_figures_go_under_their_names(shown):
    table = shown(FigureTable(), 600, 20)
    table.show_lines([("Household income", "999,999,988,302", "1,000,000,009,772")])
    one_line = table.height()
    table.setGeometry(QRect(0, 0, 266, one_line))
    QApplication.processEvents()
    assert table.height() > 1.5 * one_line
