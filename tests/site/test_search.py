"""The search, as a reader uses it."""

import json
import re

import pytest
from playwright.sync_api import expect

from perclib.figures import FIGURES
from tests.site.pages import OVERFLOW, PHONE, assert_accessible, without_python
from tools.live.markup import anchor
from tools.site.contents import Contents
from tools.site.search import FOLDER

expect.set_options(timeout=120_000)  # only a guard against hanging


@pytest.fixture
def search(page, site):
    """Type a query on the search page, and return the addresses of the first results."""
    without_python(page).goto(f"{site}search.html")

    def run(query):
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text(f"“{query}”")
        assert page.problems == []
        return page.locator("#search-results a").evaluate_all("links => links.map(a => a.getAttribute('href'))")

    return run


@pytest.fixture(scope="module")
def places(built_book):
    return json.loads((built_book / FOLDER / "places.json").read_text(encoding="utf-8"))


def test_a_number_leads_to_what_has_it(search):
    for query in ("4.3", "(4.3)", "eq. 4.3", "Eq4.3", "equation (4.3)"):
        assert search(query)[0] == "notebooks/04_weight_decay.html#eq-4-3", query
    for query in ("Figure 5.1", "Figure 2", "fig. 2", "figure 2b"):
        assert search(query)[0] == "notebooks/05_optimal_test_set_size.html#figure-upper-bounds", query
    assert search("fig 9.2")[0] == "notebooks/09_phase_diagram.html#figure-decay-phase-diagram"
    assert search("chapter 4")[0] == "notebooks/04_weight_decay.html#weight-decay"
    assert search("section 3.2")[0] == "notebooks/03_exact_variances.html#the-pseudo-inverse"


def test_a_number_matches_no_other_with_the_same_digits(search, page):
    for query in ("4.3", "2.2", "5.1"):
        search(query)
        marked = page.locator("#search-results mark").all_inner_texts()
        assert marked and all(re.search(rf"(?<![\d.]){re.escape(query)}(?!\d)", word) for word in marked), marked


def test_every_equation_figure_and_exercise_can_be_looked_up(places):
    listed = {(entry["kind"], entry["number"]): entry["anchor"] for entry in places["numbered"]}
    sources = "".join(notebook.read_text(encoding="utf-8") for notebook in Contents.read().notebooks)
    for kind, pattern in (("equation", r"\\\\tag\{([\w.]+)\}"), ("exercise", r'"\*\*Exercise (\d+\.\d+)')):
        numbers = re.findall(pattern, sources)
        assert numbers and [number for number in numbers if (kind, number) not in listed] == []
    for name, figure in FIGURES.items():
        if figure.label.startswith("Figure "):
            assert listed.get(("figure", figure.label.removeprefix("Figure "))) == anchor(name), figure.label


def test_every_result_has_a_place_to_open_at(built_book, places):
    entries = places["records"] + places["numbered"]
    assert {entry["page"] for entry in entries} == {f"{name}.html" for name in Contents.read().pages}
    pages = {page: (built_book / page).read_text(encoding="utf-8") for page in {entry["page"] for entry in entries}}
    assert [entry for entry in entries if f'id="{entry["anchor"]}"' not in pages[entry["page"]]] == []


def test_the_part_that_is_about_the_words_comes_first(search):
    assert search("weight decay")[0] == "notebooks/04_weight_decay.html#weight-decay"
    assert search("double descent")[0].startswith("notebooks/09_phase_diagram.html#double-descent")
    assert search("optimal_split")[0] == "book/api.html#perclib.optimal_split"
    assert any("02_learning_from_examples" in address for address in search("Langevin"))


def test_each_result_opens_with_its_words_on_the_screen(search, page, site):
    addresses = search("double descent")[:5]
    assert len(addresses) == 5
    for address in addresses:
        page.goto(site + address)
        opening = page.locator(
            "p:target, li:target, tr:target, dt:target, :is(section, div):target > :is(h1, h2, h3, p)"
        )
        expect(opening.first).to_be_in_viewport()
        assert "descent" in opening.first.inner_text().lower(), address


def test_a_result_in_a_folded_box_unfolds_it(search, page):
    search("Descartes")
    page.locator("#search-results a[href^='notebooks/0']").first.click()
    expect(page.locator(".admonition.toggle:not(.toggle-hidden) :target")).to_be_in_viewport()
    assert "Descartes" in page.inner_text(":target")
    assert page.evaluate("scrollTo(0, 0), scrollY") == 0, "the page glides, so it may carry on past a target"


def test_results_are_worked_by_keyboard_and_fit_a_phone(open_page, site):
    page = open_page(viewport=PHONE, color_scheme="light")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{site}book/notation.html")
    page.keyboard.press("ControlOrMeta+k")
    page.keyboard.type("variance")
    assert_magnifier_is_clear_of_the_text(page, "#pst-search-dialog")
    assert [address for address in requests if "search" in address] == []
    page.keyboard.press("Enter")
    page.wait_for_url(f"{site}search.html?q=variance")

    links = page.locator("#search-results a")
    expect(links).to_have_count(10)
    assert_magnifier_is_clear_of_the_text(page, ".search-page")
    assert "varia" in page.locator("#search-results mark").first.inner_text().lower()
    page.keyboard.press("Tab")
    expect(links.first).to_be_focused()
    page.get_by_role("button", name="More results").press("Enter")
    expect(links.nth(10)).to_be_focused()
    assert page.evaluate(OVERFLOW) <= 1
    assert_accessible(page)
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("html[data-theme=dark]")
    assert_accessible(page)
    assert page.problems == []


def assert_magnifier_is_clear_of_the_text(page, within):
    icon, field = (page.locator(f"{within} {part}").bounding_box() for part in (".fa-magnifying-glass", "input"))
    assert icon["x"] + icon["width"] <= field["x"]


def test_the_index_loads_only_when_the_reader_types(page, site):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"{site}search.html")
    assert not any(f"{FOLDER}/" in address for address in requests)
    page.keyboard.type("Wishart")
    expect(page.get_by_role("status")).to_contain_text("results for “Wishart”")
    assert any(f"{FOLDER}/" in address for address in requests) and page.url == f"{site}search.html?q=Wishart"


def test_a_query_is_only_text_and_nonsense_finds_nothing(search, page):
    for query in ("xylophone", '"', "(", "<b>banana</b>"):
        assert search(query) == [], query
    assert page.locator("article b").count() == 0


def test_a_missing_index_is_reported(page, site):
    page.route(f"**/{FOLDER}/*", lambda route: route.abort())
    page.goto(f"{site}search.html?q=noise")
    expect(page.get_by_role("status")).to_contain_text("could not be downloaded")
