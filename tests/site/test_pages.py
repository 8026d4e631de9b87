"""Every page of the built book, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from perclib.figures import FIGURES
from tests.browsing import DESKTOP
from tests.site.pages import LAPTOP, LAYOUT_FAULTS, OVERFLOW, PHONE, UNFOLD, assert_accessible, settle, without_python
from tools.site.contents import Contents

PAGES = Contents.read().pages
PROSE = """() => {
    const copy = document.querySelector("article.bd-article").cloneNode(true);
    for (const one of copy.querySelectorAll("pre, code, samp, textarea, script, style, mjx-container")) one.remove();
    return copy.textContent;
}"""
expect.set_options(timeout=120_000)  # only a guard against hanging


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_typeset_accessible_and_fits_the_screen(open_page, site, name):
    page = without_python(open_page(viewport=LAPTOP, color_scheme="light", reduced_motion="reduce"))
    page.goto(f"{site}{name}.html")
    if re.match(r"notebooks/\d", name):  # a chapter's argument starts on a laptop's first screen
        heading = page.locator("article h2").first.bounding_box()
        assert heading["y"] + heading["height"] < 700

    page.evaluate(UNFOLD)
    assert page.locator("article .math").count() == page.locator("article .math:has(mjx-container)").count()
    prose = page.evaluate(PROSE)
    assert [raw for raw in ("$", "\\", "{eval}", "{cite", ":::", "|--") if raw in prose] == []
    assert page.evaluate("document.fonts.ready.then(() => [...document.fonts].every(f => f.status != 'error'))")
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        settle(page)
        assert page.evaluate(OVERFLOW) <= 1, size
        assert page.evaluate(LAYOUT_FAULTS) == [], size

    # MathJax's thousands of elements would take most of the audit's time.
    page.evaluate("for (const formula of document.querySelectorAll('mjx-container')) formula.replaceChildren('x')")
    assert_accessible(page)
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("html[data-theme=dark]")
    assert_accessible(page)
    assert page.problems == []


def test_mathematics_needs_no_script(open_page, site):
    page = open_page(java_script_enabled=False)
    page.goto(f"{site}notebooks/03_exact_variances.html")
    equation = page.locator("#eq-3-4 mjx-math:visible")
    assert equation.bounding_box()["height"] > 30  # it holds a fraction
    assert page.evaluate("[...document.fonts].some(font => font.family == 'MJX-TEX-N' && font.status == 'loaded')")


def test_a_keyboard_reaches_a_formula_that_scrolls(open_page, site):
    page = without_python(open_page(viewport=PHONE))
    page.goto(f"{site}notebooks/03_exact_variances.html")
    page.locator("#eq-3-8").evaluate("formula => formula.style.width = '100px'")
    expect(page.locator("#eq-3-8")).to_have_attribute("tabindex", "0")
    assert page.locator("#eq-3-1").get_attribute("tabindex") is None


def test_a_comma_stays_on_the_line_of_its_formula(page, site):
    without_python(page).goto(f"{site}notebooks/02_learning_from_examples.html")
    formula = page.locator("article p > span.math:visible", has_text=re.compile(",$")).first
    lines = formula.evaluate("""formula => {
        formula.parentElement.style.width = `${formula.firstElementChild.offsetWidth + 1}px`;
        return new Set([...formula.getClientRects()].filter(line => line.width).map(line => line.top)).size;
    }""")
    assert lines == 1


def test_the_root_leads_to_the_front_page(page, site):
    page.goto(site)
    page.wait_for_url(f"{site}book/index.html")
    assert "independent reproduction" in page.inner_text("article.bd-article")


def test_the_menu_opens_on_a_phone(open_page, site):
    page = open_page(viewport=PHONE)
    page.goto(f"{site}book/index.html")
    page.locator(".bd-header-article .primary-toggle").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="Notation").click()
    page.wait_for_url(f"{site}book/notation.html")


def test_the_layout_check_can_fail(page):
    page.set_content("""<article class="bd-article" style="width: 100px">
        <div style="overflow: auto"><table><tr><td style="min-width: 200px">cut</table></div>
        <table><tr><td style="overflow-wrap: anywhere"><code>total=1000000000000000000</code></table>
        <div class="math" style="overflow: auto"><mjx-math style="display: block; width: 150px">x</mjx-math></div>
    </article>""")
    table, formula, word = page.evaluate(LAYOUT_FAULTS)
    assert "too wide" in table and "too wide" in formula and word.startswith("broken: total=")


@pytest.mark.parametrize("fault", ["color: #ccc", "background: #333", "opacity: 0.2"])
def test_the_audit_finds_one_faint_paragraph_among_many(page, fault):
    page.set_content(f"""<style>div:last-child {{ {fault} }}</style>
        <article class="bd-article">{"<div><p>Some words</p></div>" * 20}</article>""")
    with pytest.raises(AssertionError, match=r"color-contrast \(1\)"):
        assert_accessible(page)


def test_a_table_is_stacked_only_while_it_has_no_room(open_page, site):
    page = open_page(viewport=PHONE)
    page.goto(f"{site}book/provenance.html")
    table = page.locator("article table", has_text="Other parameters")
    row = table.get_by_role("row").nth(1)
    assert row.locator(".column-name:visible").all_inner_texts() == table.locator("th").all_text_contents()
    page.set_viewport_size(DESKTOP)
    expect(row.locator(".column-name:visible")).to_have_count(0)
    tops = row.get_by_role("cell").evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect().top)")
    assert len(tops) > 1 and len(set(tops)) == 1


def test_back_to_top_stays_in_the_bar_and_off_the_sliders(open_page, site):
    page = without_python(open_page(viewport=PHONE, reduced_motion="reduce"))
    page.goto(f"{site}notebooks/05_optimal_test_set_size.html")
    for position in (4000, 3500):  # it appears when the reader scrolls up
        page.evaluate("y => scrollTo(0, y)", position)
        settle(page)
    button = page.get_by_role("button", name="Back to top")
    expect(button).to_be_visible()
    box, bar = button.bounding_box(), page.locator(".bd-header-article").bounding_box()
    assert bar["y"] <= box["y"] and box["y"] + box["height"] <= bar["y"] + bar["height"]
    button.click()
    page.wait_for_function("scrollY == 0")


@pytest.mark.parametrize("side", ["primary", "secondary"])
def test_escape_closes_a_drawer_and_returns_to_its_button(open_page, site, side):
    page = open_page(viewport=PHONE)
    page.goto(f"{site}book/manual.html")
    button, drawer = page.locator(f".bd-header-article .{side}-toggle"), page.locator(f"#pst-{side}-sidebar-modal")
    button.press("Enter")
    expect(drawer).to_have_attribute("open", "")
    page.keyboard.press("Escape")
    expect(drawer).not_to_have_attribute("open", "")
    expect(button).to_be_focused()


def test_a_tap_in_the_contents_closes_the_drawer_and_shows_the_section(open_page, site):
    page = open_page(viewport=PHONE, has_touch=True)
    page.goto(f"{site}book/manual.html")
    page.locator(".bd-header-article .secondary-toggle").tap()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    link = drawer.locator("nav > ul > li > a").last
    section = link.get_attribute("href")
    link.tap()
    expect(drawer).not_to_have_attribute("open", "")
    expect(page.locator(f"{section} > h2")).to_be_in_viewport()


@pytest.mark.parametrize("width", [375, 1000])
def test_the_keyboard_stays_out_of_a_closed_drawer(open_page, site, width):
    page = without_python(open_page(viewport={"width": width, "height": 667}))
    page.goto(f"{site}notebooks/06_summary.html")
    takes_focus = """links => links.filter(link => {
        link.focus({ preventScroll: true });
        const { left, right } = link.getBoundingClientRect();
        return document.activeElement === link && (right <= 0 || left >= innerWidth);
    }).map(link => link.textContent)"""
    links = page.locator(":is(.bd-sidebar-primary, .bd-sidebar-secondary) a")
    assert links.count() > 10 and links.evaluate_all(takes_focus) == []


def test_pointing_at_a_reference_shows_it_in_place(page, site):
    without_python(page).goto(f"{site}notebooks/05_optimal_test_set_size.html")
    preview = page.get_by_role("tooltip")
    page.locator("article section > p a[href='#eq-5-1']").first.hover()
    expect(preview.locator(".equation-number")).to_have_text("(5.1)")
    expect(preview).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Escape")
    expect(preview).to_be_hidden()

    page.goto(f"{site}notebooks/07_exact_theory.html")
    page.locator("article section > p a", has_text="Figure 5.1").first.hover()
    expect(preview.get_by_alt_text(FIGURES["upper_bounds"].alt)).not_to_have_js_property("naturalWidth", 0)

    page.goto(f"{site}notebooks/01_introduction.html")
    page.locator("article a[href*='bibliography.html#id']").first.focus()
    expect(preview).to_contain_text("Finite-size effects and optimal test set size")
    assert not page.problems
