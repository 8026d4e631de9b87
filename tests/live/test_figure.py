"""What a reader can do with a figure."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from perclib import figures
from tests.live.reader import CHAPTERS, LiveFigure, assert_same_table, open_figure, page_of
from tests.site.pages import without_python

# Records, for each picture that is drawn from now on, the lengths of its error bars.
WATCH_BARS = """plot => new MutationObserver(changes => {
    for (const svg of changes.flatMap(change => [...change.addedNodes]).filter(node => node.tagName == 'svg'))
        (window.drawn ??= []).push([...svg.querySelectorAll('g[stroke-width="1.2"] line')]
            .map(bar => Math.abs(bar.getAttribute('y2') - bar.getAttribute('y1'))))
}).observe(plot, {childList: true})"""
CURVE_POINTS_ON_LABELS = """labels => labels.map(label => {
    const box = label.getBoundingClientRect();
    const curves = label.ownerSVGElement.querySelectorAll('.live-contents g[stroke-width="2"] path');
    const points = [...curves].flatMap(path =>
        Array.from({length: path.getTotalLength() / 2},
            (_, step) => path.getPointAtLength(2 * step).matrixTransform(path.getScreenCTM())));
    if (points.length < 400) throw new Error('The curves were not found');
    return points.filter(({x, y}) => x > box.left && x < box.right && y > box.top && y < box.bottom).length;
})"""
# Whether an element's top, middle and foot are on the screen, with nothing over them.
UNCOVERED = """element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    const found = [2, height / 2, height - 2].map(down => document.elementFromPoint(x + width / 2, y + down));
    return found.every(one => element.contains(one));
}"""


def test_theory_comes_first_then_bars_shrink_and_a_newer_move_wins(page, visit):
    figure = visit("pseudo_inverse", runs=1000).reaches("done")
    figure.plot.evaluate(WATCH_BARS)
    figure.type(n=30).reaches("done")
    theory, first, *_, last = page.evaluate("drawn")
    assert theory == [] and len(first) == len(last) > 10
    assert sum(last) < sum(first) / 2

    # These settings would take hours, so the test ends only if the next move supersedes them.
    slow = visit("upper_bounds", n=5000, total=20_000, runs=100_000).reaches("simulating")
    expect(slow.activity).to_contain_text("Simulating")
    slow.type(runs=10, n=50, total=80).assert_equals_native(runs=10, n=50, total=80)
    assert not page.problems


def test_reset_new_data_downloads_link_and_python_call(page, visit):
    figure = visit("pseudo_inverse").reaches("done")
    published, before = figure.settings(), figure.shapes()
    as_published = page.request.get(figure.element.get_by_text("Data as published").evaluate("link => link.href"))
    assert_same_table(as_published.body().decode("utf-8-sig"), figure.declared(**published))
    assert_same_table(figure.download("CSV"), figure.declared(**published))

    figure.type(runs=50, noise_var=0.37)  # between two stops of its slider
    moved = figure.shapes()
    figure.button("New random data").click()
    reseeded = figure.shapes()
    assert len({before, moved, reseeded}) == 3
    settings = published | {"runs": 50, "noise_var": 0.37, "seed": published["seed"] + 1}

    variables = {}
    exec(figure.shared("Python"), variables)
    assert variables["plot"] == figure.declared(**settings)

    source = figure.download("SVG")
    assert "var(" not in source and figures.PALETTES["light"]["blue"] in source
    assert "examples per input, α = p/n" in "".join(ElementTree.fromstring(source).itertext())

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    link = figure.shared("Link")
    figure.button("Copy").click()
    expect(figure.button("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == link

    figure.button("Reset to the paper’s values").click()
    assert figure.settings() == published
    figure.type(runs=50)
    page.goto(link.replace("?", "?from=elsewhere&"))
    assert figure.shapes() == reseeded and figure.settings() == settings
    expect(figure.element).to_be_in_viewport()
    assert not page.problems


def test_picking_hovering_and_gaps_in_figure_4(page, visit):
    figure = visit("phase_diagram", runs=10).reaches("done")
    figure.plot.click(position=figure.position(0, 3, 0.5))
    picked = figure.reaches("done").settings()
    assert (picked["alpha_total"], picked["noise_var"]) == pytest.approx((3, 0.5), abs=0.021)
    expect(figure.svg).to_contain_text("At the picked point, in (c)")
    figure.assert_equals_native()

    lower = figure.declared(**picked)["panels"][1]
    best = next(series for series in lower["series"] if series["label"].startswith("best split"))
    figure.plot.hover(position=figure.position(1, best["x"][0], best["y"][0]))
    expect(figure.tip).to_contain_text(f"best split, m*test set size m: {best['x'][0]:g}error: {best['y'][0]:.4g}")

    # The strip lies where p = n, and the bound is drawn in two pieces that stay out of it.
    (gap,) = lower["gaps"]
    assert gap["start"] < 200 < gap["stop"]
    strip, left = figure.svg.locator(".live-gap rect").bounding_box(), figure.plot.bounding_box()["x"]
    ends = [figure.position(1, gap[end], 1)["x"] + left for end in ("start", "stop")]
    assert [strip["x"], strip["x"] + strip["width"]] == pytest.approx(ends, abs=1)
    expect(figure.svg.get_by_text("∞", exact=True)).to_be_visible()
    bound = figure.svg.locator('.live-contents g[stroke="var(--live-blue)"] path')
    assert bound.get_attribute("d").count("M") == 2

    other = LiveFigure(page, "scaling_prefactors").type(runs=10).reaches("done")
    other.plot.click(position=other.position(0, 0.5, 0.5))
    assert other.settings()["weight_decay"] == pytest.approx(0.5, rel=0.1)


def test_a_dragged_point_follows_the_pointer_past_its_neighbours_and_the_divider_moves(page, visit):
    figure = visit("eight_points").reaches("done")
    before = figure.settings()
    figure.plot.hover(position=figure.position(0, 1.25, 2.6))
    page.mouse.down()
    figure.plot.hover(position=figure.position(0, 2.2, 4))
    page.mouse.up()
    assert figure.settings() == before | {"label_7": pytest.approx(4, abs=0.1)}
    figure.reaches("done").plot.click(position=figure.position(1, 3.1, 0.3))
    figure.assert_equals_native(p=3)


def test_the_keyboard_reaches_everything(page, visit):
    figure = visit("pseudo_inverse", runs=10).reaches("done")
    address = page.url
    figure.plot.focus()
    for key, words in (
        ("Home", "εg.*p/n: 0error: 1.2$"),
        ("ArrowRight", "p/n: 0.05"),
        ("ArrowDown", "^Σ₁/√2"),
        ("Escape", "^$"),
    ):
        page.keyboard.press(key)
        expect(figure.tip).to_have_text(re.compile(words))
    assert page.url == address

    stops = figure.element.locator(".live-panel :is(input, button):visible")
    assert stops.count() == 2 * len(figure.declared.controls) + 6
    for stop in stops.all():
        page.keyboard.press("Tab")
        expect(stop).to_be_focused()

    figure.slider("n").press("End")
    expect(figure.slider("n")).to_have_attribute("aria-valuetext", "1000")
    figure.assert_equals_native(n=1000)


def test_typed_values_and_refusals(page, visit):
    markup = "<img src=x onerror=alert(1)>"
    figure = visit("upper_bounds", runs=10, tau=markup).reaches("refused")
    expect(figure.message).to_contain_text(f"τ (confidence) must be a number from 0.1 to 4, not '{markup}'")
    expect(figure.message.locator("*")).to_have_count(0)
    expect(figure.box("tau")).to_have_attribute("aria-invalid", "true")
    expect(figure.picture).to_be_visible()

    for name, typed, meant in (("tau", " 1,5 ", 1.5), ("total", "1,000", 1000), ("weight_decay", "2E-3", 0.002)):
        figure.type(**{name: typed}).reaches("done")
        if name == "tau":
            figure.button("Python").click()
        expect(figure.element.locator(".live-share")).to_contain_text(f" {name}={meant},")
    expect(figure.message).to_be_empty()
    expect(figure.box("tau")).to_have_attribute("aria-invalid", "false")

    for name, typed in (("n", "2.5"), ("n", "1e999"), ("n", ""), ("total", "2.000"), ("tau", "1,500"), ("tau", "−1")):
        good = figure.box(name).input_value()
        figure.type(**{name: typed}).reaches("refused")
        symbol = {"n": "n", "total": "l", "tau": "τ"}[name]
        expect(figure.message).to_contain_text(f"Cannot draw this: {symbol} (")
        expect(figure.svg).to_be_visible()
        figure.type(**{name: good})

    figure.type(weight_decay=0, temperature=1, total=50).reaches("refused")
    expect(figure.message).to_contain_text("use λ > 0 or more examples")
    expect(figure.box("weight_decay")).to_have_attribute("aria-invalid", "true")

    visit("upper_bounds", runs=10, depth=3).reaches("refused")
    expect(figure.message).to_contain_text("has no setting 'depth'")
    figure.type(n=50).reaches("done")
    assert not page.problems


def test_a_link_in_the_caption_starts_from_the_published_settings(page, visit):
    figure = visit("upper_bounds", runs=10, tau=2).reaches("done")
    page.evaluate("window.stayed = true")
    figure.element.locator("figcaption a[href*='total=130']").click()
    assert figure.settings() == figure.declared.defaults | {"total": 130}
    expect(figure.svg).to_contain_text("m* = 73")
    expect(figure.plot).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("window.stayed") and "upper_bounds." not in page.url
    assert not page.problems


def test_reset_takes_its_own_settings_out_of_the_address(page, site):
    chapter = site + page_of("upper_bounds")
    without_python(page).goto(f"{chapter}?from=elsewhere&upper_bounds.n=50&phase_diagram.runs=10#figure-upper-bounds")
    LiveFigure(page, "upper_bounds").button("Reset").click()
    assert page.url == f"{chapter}?from=elsewhere&phase_diagram.runs=10#figure-upper-bounds"


def test_after_a_shared_link_the_address_follows_the_controls(page, visit):
    figure = visit("upper_bounds", runs=10, tau=2).type(tau=3, total=300)
    expect(page).to_have_url(re.compile(r"upper_bounds\.total=300&.*upper_bounds\.tau=3&"))
    settings = figure.settings()
    page.reload()
    assert figure.settings() == settings


def test_a_phone_shows_what_a_link_has_changed_and_why_a_setting_is_refused(open_page, site):
    figure = open_figure(open_page(viewport={"width": 375, "height": 667}), site, "upper_bounds", runs=10)
    figure.element.locator("figcaption a[href*='total=130']").click()
    expect(figure.plot).to_be_in_viewport(ratio=0.99)
    assert figure.box("total").evaluate(UNCOVERED)

    figure.type(n=1).reaches("refused")
    expect(figure.message).to_be_in_viewport(ratio=0.99)
    assert figure.box("n").evaluate(UNCOVERED)


def test_a_point_picked_while_python_loads_is_kept(page, visit):
    held = []
    page.context.route("**/packages.bin", lambda route: held.append(route))
    figure = visit("phase_diagram", runs=10)
    expect(figure.activity).to_contain_text("Loading Python")
    figure.plot.click(position=figure.position(0, 3, 0.5))
    picked = figure.settings()
    assert (picked["alpha_total"], picked["noise_var"]) == pytest.approx((3, 0.5), abs=0.021)
    expect(figure.svg).to_have_count(0)

    while not held:  # the worker has asked for it, but Playwright may not have told us yet
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(figure.reaches("done").svg).to_contain_text("At the picked point, in (c)")
    assert figure.settings() == picked


@pytest.mark.parametrize("width", [1280, 375])
def test_no_curve_runs_through_a_label(open_page, site, width):
    page = open_page(viewport={"width": width, "height": 667})
    figure = open_figure(page, site, "upper_bounds", total=130, runs=10).reaches("done")
    labels = figure.svg.get_by_text(re.compile(r"^m\* = "))
    expect(labels).to_have_count(2)
    assert labels.evaluate_all(CURVE_POINTS_ON_LABELS) == [0, 0]


@pytest.mark.parametrize("height", [667, 553])  # a small phone, and what its browser's bars leave of it
def test_on_a_phone_both_panels_stay_in_view_with_any_slider(open_page, site, height):
    page = without_python(open_page(viewport={"width": 375, "height": height}, has_touch=True))
    page.goto(site + page_of("upper_bounds"))
    for name in (name for name in CHAPTERS["05_optimal_test_set_size"] if name != "upper_bounds"):
        figure = LiveFigure(page, name)
        for control in figure.declared.controls:
            slider = figure.slider(control.name)
            slider.evaluate("slider => slider.scrollIntoView({block: 'end'})")
            assert slider.evaluate(UNCOVERED) and figure.plot.evaluate(UNCOVERED), (name, control.name)
