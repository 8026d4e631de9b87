"""A short visit in Firefox and in WebKit, which is Safari's engine: a figure, a cell, the formulas and the search."""

import pytest

from perclib import figures
from tests.live.reader import assert_same_table
from tests.site.drivers import ENTER, RIGHT, SELECT_ALL, SHIFT, firefox, webkit

FIGURE = "document.getElementById('figure-upper-bounds')"
CELL = "document.querySelector('.live-cell')"
DOWNLOADED_CSV = f"""new Promise((resolve) => {{
    HTMLAnchorElement.prototype.click = function () {{ resolve(fetch(this.href).then((file) => file.text())); }};
    {FIGURE}.querySelector('[data-action=csv]').click();
}})"""


@pytest.fixture(scope="module", params=[firefox, webkit], ids=["firefox", "webkit"])
def reader(request, site):
    with request.param() as driver:
        driver.visit(f"{site}notebooks/05_optimal_test_set_size.html?upper_bounds.n=20&upper_bounds.runs=20")
        yield driver


def finish_figure(reader):
    reader.wait_for(f"/done|refused|unavailable/.test({FIGURE}.dataset.state)")
    assert reader.evaluate(f"{FIGURE}.querySelector('.live-message').textContent") == ""


def test_a_figure_follows_its_slider_and_agrees_with_native_python(reader):
    reader.evaluate(f"{FIGURE}.scrollIntoView()")
    finish_figure(reader)
    before = reader.evaluate(DOWNLOADED_CSV)
    control = f"{FIGURE}.querySelector('.live-control[data-name=noise_var]')"
    reader.evaluate(f"{control}.querySelector('[type=range]').focus()")
    reader.press(RIGHT)
    finish_figure(reader)
    noise_var = float(reader.evaluate(f"{control}.querySelector('[type=text]').value"))
    after = reader.evaluate(DOWNLOADED_CSV)
    assert after != before
    assert_same_table(after, figures.upper_bounds(n=20, runs=20, noise_var=noise_var))
    shapes = f"[...{FIGURE}.querySelectorAll('.live-plot svg .live-contents path')]"
    assert max(reader.evaluate(f"{shapes}.map(shape => shape.getBBox().width)")) > 100  # a curve is drawn


def test_a_cell_is_edited_and_run(reader):
    reader.evaluate(f"{CELL}.scrollIntoView()")
    reader.wait_for(f"!!{CELL}.querySelector('.cm-content')")
    reader.evaluate(f"{CELL}.querySelector('.cm-content').focus()")
    reader.press(SELECT_ALL, *"import numpy; numpy.e - 1", SHIFT + ENTER)
    reader.wait_for(f"/Finished|error/.test({CELL}.querySelector('.live-activity').textContent)")
    assert reader.evaluate(f"{CELL}.querySelector('.live-output').textContent") == "1.718281828459045\n"


def test_one_version_of_a_formula_shows(reader):
    heights = "[...document.querySelectorAll('#eq-5-1 mjx-math')].map(one => one.getBoundingClientRect().height)"
    (height,) = filter(None, reader.evaluate(heights))
    assert height > 30  # it holds a fraction


def test_the_search_finds_a_section(reader, site):
    chapter = reader.evaluate("location.href")
    reader.visit(f"{site}search.html?q=double+descent")
    found = reader.wait_for("document.querySelector('#search-results a')?.href")
    reader.visit(chapter)
    assert found.startswith(f"{site}notebooks/09_phase_diagram.html#")
