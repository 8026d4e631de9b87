"""The reader's code is kept in the browser, and can be taken away. None of this needs Python."""

import json

import nbformat
import pytest
from playwright.sync_api import expect

from tests.live.reader import cell_in
from tests.site.pages import without_python

CHAPTER = "05_optimal_test_set_size"
KEY = f"perclib/{CHAPTER}/try-it"
CODE = "print('</script> σ² \\\\ \"mine\"')"


@pytest.fixture
def address(site):
    return f"{site}notebooks/{CHAPTER}.html"


@pytest.fixture
def page(open_page):
    return without_python(open_page())


def store(page, address, entries):
    page.goto(address)
    page.evaluate("entries => Object.assign(localStorage, entries)", entries)
    page.reload()


def stored(page):
    return page.evaluate("Object.fromEntries(Object.entries(localStorage).filter(([key]) => /^perclib/.test(key)))")


def download(cell):
    with cell.element.page.expect_download() as started:
        cell.button("Download my work").click()
    assert started.value.suggested_filename == f"{CHAPTER}_my_work.ipynb"
    notebook = nbformat.read(started.value.path(), 4)
    nbformat.validate(notebook)
    return {cell.id: cell.source for cell in notebook.cells}


def test_code_survives_a_reload_and_another_chapter_until_it_is_reset(page, site, address):
    page.goto(address)
    published = cell_in(page, "try-it").editor.inner_text()
    cell_in(page, "try-it").write(CODE)
    page.reload()
    cell = cell_in(page, "try-it")
    expect(cell.editor).to_have_text(CODE)
    expect(cell.output).to_be_empty()  # the book's output is not that of this code

    page.goto(f"{site}notebooks/06_summary.html")
    expect(cell_in(page, "try-it").editor).to_contain_text("import perclib")
    page.go_back()
    expect(cell_in(page, "try-it").editor).to_have_text(CODE)
    expect(cell.caution).to_be_empty()

    cell.button("Reset code").click()
    assert (cell.editor.inner_text(), stored(page)) == (published, {})
    cell.button("Undo reset").click()
    expect(cell.editor).to_have_text(CODE)
    cell.button("Reset code").click()
    cell.editor.press("ControlOrMeta+z")
    expect(cell.button("Reset code")).to_be_visible()
    entry = {"version": 1, "code": CODE, "published": cell.element.get_attribute("data-code")}
    assert json.loads(stored(page)[KEY]) == entry
    assert not page.problems


def test_a_second_tab_follows_the_first(page, address):
    other = without_python(page.context.new_page())
    for tab in (other, page):
        tab.goto(address)
    cell_in(page, "try-it").write(CODE)
    expect(cell_in(other, "try-it").editor).to_have_text(CODE)


def test_what_another_edition_stored_is_never_discarded(page, address):
    def entry(code, version=1):
        return json.dumps({"version": version, "code": code, "published": "# as it was then"})

    store(page, address, {KEY: entry(CODE), f"{KEY}-gone": entry("gone = 1"), f"{KEY}-cut": '{"version": 1, "co'})
    cell = cell_in(page, "try-it")
    expect(cell.editor).to_have_text(CODE)
    expect(cell.caution).to_contain_text("has changed since you began")
    expect(cell.caution).to_contain_text("has no cell in this edition")

    store(page, address, {KEY: entry("later = 2", version=2)})
    cell_in(page, "try-it").write("now = 3")
    assert entry("later = 2", version=2) in stored(page).values()
    assert {"gone = 1", '{"version": 1, "co', "later = 2", "now = 3"} <= set(download(cell).values())


def test_the_download_is_the_chapter_s_notebook_with_the_reader_s_code(page, address, built_book):
    page.goto(address)
    cell = cell_in(page, "try-it")
    cell.write(CODE)
    book = nbformat.read(built_book / "downloads" / f"{CHAPTER}.ipynb", 4)
    assert download(cell) == {one.id: one.source for one in book.cells} | {"try-it": CODE}

    page.route("**/downloads/*", lambda route: route.abort())
    assert CODE in download(cell).values()


@pytest.mark.parametrize(
    "refusal",
    [
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })",
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
    ],
    ids=["blocked", "full"],
)
def test_a_browser_that_refuses_storage_gets_a_note_and_can_still_download(page, address, refusal):
    page.add_init_script(refusal)
    page.goto(address)
    cell = cell_in(page, "try-it")
    expect(cell.caution).to_contain_text("not storing your code")
    cell.write(CODE)
    expect(cell.caution).to_contain_text("not storing your code")
    assert download(cell)["try-it"] == CODE
