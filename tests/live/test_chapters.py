"""Every figure of every chapter runs in the browser. Python starts once for each chapter."""

import re

import pytest

from perclib import figures
from tests.live.reader import CHAPTERS, LiveFigure, query
from tools.paths import ROOT

FRONT_PAGE = re.findall(r"\{live-figure\} (\w+)", (ROOT / "book" / "index.md").read_text(encoding="utf-8"))


def test_every_figure_is_in_a_chapter_or_on_the_front_page():
    assert {name for names in (FRONT_PAGE, *CHAPTERS.values()) for name in names} == set(figures.FIGURES)


def few_runs(name):
    return {control.name: control.low for control in figures.FIGURES[name].controls if control.name == "runs"}


def check_every_slider_reaches_python(figure):
    """All at once, in one computation. tests/figures/test_controls.py shows that each changes the plot by itself."""
    before = figure.settings()
    inwards = "sliders => sliders.map(({value, max}) => 2 * value > max ? 'ArrowLeft' : 'ArrowRight')"
    for name, key in zip(before, figure.element.get_by_role("slider").evaluate_all(inwards), strict=True):
        figure.slider(name).press(key)
    assert not figure.settings().items() & before.items()
    figure.assert_equals_native()


def check_sizes_beyond_32_bits(figure):
    """The largest sizes, wherever the square of one overflows."""
    sizes = {one.name: one.high for one in figure.declared.controls if one.integer and one.name not in ("runs", "seed")}
    if any(size**2 >= 2**31 for size in sizes.values()):
        figure.type(**sizes).assert_equals_native(**sizes)


def check_figures(page, address, names):
    page.goto(f"{address}?" + "&".join(query(name, few_runs(name)) for name in names))
    for name in names:
        figure = LiveFigure(page, name)
        figure.element.scroll_into_view_if_needed()
        assert few_runs(name).items() <= figure.settings().items()
        check_every_slider_reaches_python(figure)
        check_sizes_beyond_32_bits(figure)


def test_the_front_page_runs_as_in_native_python(page, site):
    check_figures(page, f"{site}book/index.html", FRONT_PAGE)
    assert not page.problems


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_chapter_runs_as_in_native_python(page, site, chapter):
    check_figures(page, f"{site}notebooks/{chapter}.html", CHAPTERS[chapter])
    assert not page.problems
