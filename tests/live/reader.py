"""A reader's hands and eyes. Nothing here waits for a time, only for a state."""

import csv
import io
import re
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import expect

from perclib import figures
from perclib.figures.axes import fraction_of
from tests.site.pages import assert_accessible
from tools.paths import ROOT

expect.set_options(timeout=120_000)  # only a guard against hanging

# The figures of each page, from the notebooks and not from the site, so that one that the build drops is missed.
CHAPTERS = {
    notebook.stem: names
    for notebook in sorted((ROOT / "notebooks").glob("*.ipynb"))
    if (names := re.findall(r'figures\.show\((?:\\n",\s*"\s*)?figures\.(\w+)', notebook.read_text(encoding="utf-8")))
}
_SHAPES = """svg => [...svg.querySelectorAll('.live-contents :is(path, line, circle)')]
    .map(shape => ['d', 'transform', 'x1', 'y1', 'y2', 'cx', 'cy'].map(name => shape.getAttribute(name))).join()"""


def page_of(name):
    return next(f"notebooks/{stem}.html" for stem, names in CHAPTERS.items() if name in names)


def cell_in(page, name):
    return LiveCell(page.locator(f'.live-cell[data-id="{name}"]'))


def query(name, settings):
    return urlencode({f"{name}.{key}": value for key, value in settings.items()})


def open_figure(page, site, name, **settings):
    page.goto(f"{site}{page_of(name)}?{query(name, settings)}")
    figure = LiveFigure(page, name)
    figure.element.scroll_into_view_if_needed()
    return figure


def assert_live_parts_accessible(page):
    assert_accessible(page, ".live-figure, .live-cell")


def assert_same_table(text, plot):
    """Libraries differ in their last digits between platforms, and nearly singular systems magnify that."""
    theirs, ours = (list(csv.reader(io.StringIO(table))) for table in (text, figures.to_csv(plot)))
    assert [row[:4] for row in theirs] == [row[:4] for row in ours]
    numbers = ([[float(cell or "nan") for cell in row[4:]] for row in rows[1:]] for rows in (theirs, ours))
    np.testing.assert_allclose(*numbers, rtol=1e-6, atol=1e-10)


class LiveFigure:
    def __init__(self, page, name):
        self.page, self.declared = page, figures.FIGURES[name]
        self.element = page.locator(f"#figure-{name.replace('_', '-')}.live-figure")
        self.plot = self.element.locator(".live-plot")
        self.svg = self.element.locator("svg")
        self.picture = self.element.locator("img:visible")
        self.message = self.element.locator(".live-message")
        self.activity = self.element.locator(".live-activity")
        self.tip = self.element.locator(".live-tip")

    def _control(self, role, name):
        control = next(one for one in self.declared.controls if one.name == name)
        return self.element.get_by_role(role, name=f"{control.symbol} {control.label}", exact=True)

    def slider(self, name):
        return self._control("slider", name)

    def box(self, name):
        return self._control("textbox", name)

    def button(self, name):
        return self.element.get_by_role("button", name=name)

    def type(self, **settings):
        for name, value in settings.items():
            self.box(name).fill(str(value))
            self.box(name).press("Enter")
        return self

    def settings(self):
        texts = self.element.get_by_role("textbox").evaluate_all("boxes => boxes.map(box => box.value)")
        values = [text if text.isalpha() else float(text) for text in texts]
        return self.declared.resolve(dict(zip(self.declared.defaults, values, strict=True)))

    def reaches(self, state):
        """Wait for this state, but fail at once in any other that is final."""
        expect(self.element).to_have_attribute("data-state", re.compile(f"{state}|done|refused|unavailable"))
        assert self.element.get_attribute("data-state") == state, self.message.inner_text()
        return self

    def shapes(self):
        """The finished geometry, without the words: a changed legend is not a changed plot."""
        return self.reaches("done").svg.evaluate(_SHAPES)

    def download(self, kind):
        with self.page.expect_download() as started:
            self.button(f"Download {kind}").click()
        assert started.value.suggested_filename == f"{self.declared.name}.{kind.lower()}"
        return Path(started.value.path()).read_text(encoding="utf-8-sig")

    def shared(self, kind):
        self.button(kind).click()
        return self.element.locator(".live-share code").text_content()

    def assert_equals_native(self, **expected):
        settings = self.reaches("done").settings()
        assert settings | expected == settings
        assert_same_table(self.download("CSV"), self.declared(**settings))

    def position(self, panel, x, y, narrow=False):
        """Where a point of a panel lies on the screen, from Python's geometry alone."""
        plot = next(self.declared.frames(**self.settings()))
        axes, layout = plot["panels"][panel], figures.layout(plot, narrow=narrow)
        box, scale = layout["panels"][panel], self.plot.bounding_box()["width"] / layout["width"]
        left, up = fraction_of(axes["x"], x) * box["width"], fraction_of(axes["y"], y) * box["height"]
        return {"x": scale * (box["left"] + left), "y": scale * (box["top"] + box["height"] - up)}


class LiveCell:
    def __init__(self, element):
        self.element = element
        self.editor = element.get_by_role("textbox", name="Python code")
        self.output = element.locator(".live-output")
        self.activity = element.locator(".live-activity")
        self.caution = element.locator(".live-caution")
        self.verdict = element.locator(".live-verdict")
        element.scroll_into_view_if_needed()

    def button(self, name):
        return self.element.get_by_role("button", name=name)

    def write(self, code):
        self.editor.press("ControlOrMeta+a")
        self.element.page.keyboard.insert_text(code)

    def start(self, code=None):
        if code is not None:
            self.write(code)
        self.editor.press("Shift+Enter")

    def run(self, code=None):
        self.start(code)
        expect(self.element).to_have_attribute("data-state", "idle")
        return self.output.text_content()
