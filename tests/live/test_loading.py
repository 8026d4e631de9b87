"""The page before Python, while it loads, and when it cannot."""

import pytest
from playwright.sync_api import expect

from tests.live.reader import CHAPTERS, LiveCell, LiveFigure, assert_live_parts_accessible, open_figure, page_of

NAME = "upper_bounds"
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}
PLACES = "parts => parts.map(part => [part.offsetLeft, part.offsetTop, part.offsetWidth, part.offsetHeight])"


def assert_shows_picture(figure, variant):
    expect(figure.picture).to_have_attribute("alt", figure.declared.alt)
    figure.picture.scroll_into_view_if_needed()
    expect(figure.picture).to_have_js_property("complete", True)
    source, width = figure.picture.evaluate("image => [image.currentSrc, image.naturalWidth]")
    assert source.endswith(f"-{variant}.svg") and width > 0
    expect(figure.svg).to_have_count(0)


def test_every_chapter_is_complete_without_javascript(open_page, site):
    page = open_page(java_script_enabled=False)
    for chapter, names in CHAPTERS.items():
        page.goto(f"{site}notebooks/{chapter}.html")
        for figure in (LiveFigure(page, name) for name in names):
            assert_shows_picture(figure, "light-wide")
            expect(figure.element.locator("figcaption")).to_contain_text(figure.declared.label)
            expect(figure.element.locator(".live-panel")).to_be_hidden()
        expect(page.locator(".live-cell .highlight").first).to_be_visible()
        expect(page.locator(".live-output").first).not_to_be_empty()
    assert not page.problems


@pytest.mark.parametrize(
    ("options", "variant"),
    [({"color_scheme": "light"}, "light-wide"), ({"color_scheme": "dark", **PHONE}, "dark-narrow")],
    ids=["desktop-light", "phone-dark"],
)
def test_the_live_figure_takes_the_picture_s_place(open_page, site, options, variant):
    page, held = open_page(**options), []
    page.context.route("**/packages.bin", lambda route: held.append(route))
    page.goto(site + page_of("phase_diagram"))
    figure = LiveFigure(page, "phase_diagram")
    assert not page.workers, "no figure is near the top of this page"
    assert_shows_picture(figure, variant)
    expect(figure.activity).to_contain_text("Loading Python")
    expect(figure.element.locator("progress")).not_to_have_js_property("value", 0)
    page.evaluate("document.fonts.ready")
    parts = figure.element.locator(".live-plot, .live-panel, input, figcaption")
    before = parts.evaluate_all(PLACES)

    while not held:  # the worker has asked for it, but Playwright may not have told us yet
        page.wait_for_timeout(50)
    held[0].continue_()
    page.context.unroute("**/packages.bin")  # the cell's own Python asks for it again
    figure.reaches("done")
    expect(figure.picture).to_have_count(0)
    assert parts.evaluate_all(PLACES) == before
    assert figure.svg.bounding_box() == pytest.approx(figure.plot.bounding_box())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    if "has_touch" in options:
        figure.type(runs=10).plot.tap(position=figure.position(0, 3, 0.5, narrow=True))
        assert figure.settings()["alpha_total"] == pytest.approx(3, abs=0.1)
    figure.shared("Link")
    figure.type(n="many").reaches("refused")
    LiveCell(page.locator(".live-cell").first).run("print('a long line ' * 30)  # a comment\n1 / 0")
    assert_live_parts_accessible(page)

    background = figure.svg.locator("> rect")
    for theme in ("light", "dark"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        expect(background).to_have_css("fill", page.evaluate("getComputedStyle(document.body).backgroundColor"))
    page.emulate_media(media="print")  # on a phone this redraws the plot in its wide layout
    expect(background).to_have_css("fill", "rgb(255, 255, 255)")
    expect(figure.element.locator(".live-panel")).to_be_hidden()
    assert not page.problems


def assert_explains(page, why, remedy):
    figure = LiveFigure(page, NAME)
    expect(figure.message).to_contain_text(why)
    expect(figure.message).to_contain_text(remedy)
    assert_shows_picture(figure, "light-wide")
    expect(page.locator(".live-cell .live-activity").first).to_contain_text(why)


def test_a_page_opened_as_a_file_says_what_to_do(page, built_book):
    page.goto((built_book / page_of(NAME)).as_uri())
    assert_explains(page, "opened as a file", "make serve")
    expect(LiveFigure(page, NAME).slider("n")).to_be_disabled()
    assert_live_parts_accessible(page)


@pytest.mark.parametrize(
    "asset",
    ["live.js", "draw.js", "worker.js", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "packages.bin"],
)
def test_a_missing_file_is_named(page, site, asset):
    page.context.route(f"**/{asset}*", lambda route: route.fulfill(status=404))
    open_figure(page, site, NAME)
    assert_explains(page, asset, "Reload the page")


def test_a_host_s_error_page_is_not_taken_for_python(page, site):
    page.context.route("**/*.wasm", lambda route: route.fulfill(body="<p>Not here</p>", content_type="text/html"))
    open_figure(page, site, NAME)
    assert_explains(page, "pyodide.asm.wasm arrived damaged", "Reload the page")


def test_a_host_need_not_know_webassembly_s_type(page, site, built_book):
    (wasm,) = built_book.glob("_static/live/*/*.wasm")
    page.context.route("**/*.wasm", lambda route: route.fulfill(path=wasm, content_type="application/octet-stream"))
    open_figure(page, site, "split_cost", runs=10).reaches("done")


def test_the_licences_of_what_is_loaded_are_published(built_book):
    text = (built_book / "_static/live/licences.txt").read_text(encoding="utf-8")
    for words in ("@observablehq/plot", "d3-scale", "@codemirror/view", "Mozilla Public License", "NumPy Developers"):
        assert words in text
