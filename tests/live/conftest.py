import re
import shutil

import pytest

from tests.browsing import served, tab_at

START_PYTHON = """script => new Promise((resolve, reject) => {
    window.python = new Worker(script, { type: "module", name: "bridge" });
    python.onerror = reject;
    python.onmessage = ({ data }) => ({ ready: resolve, failed: reject })[data.kind]?.(data.reason);
})"""


@pytest.fixture(scope="session")
def site(built_book, tmp_path_factory):
    """The site with a letter for each formula. Those are nine tenths of a page, and tests/site lays them out."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(built_book, folder, dirs_exist_ok=True)
    for page in folder.glob("notebooks/*.html"):
        text = re.sub(r"(?s)<mjx-container.*?</mjx-container>", "x", page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")
    with served(folder) as address:
        yield address


@pytest.fixture(scope="session")
def first_tab(browser, built_book, site):
    """While one Python lives, Chromium keeps its compiled WebAssembly, and each new one starts in half the time."""
    (script,) = built_book.glob("_static/live/*/worker.js")
    with tab_at(browser, site) as tab:
        tab.evaluate(START_PYTHON, site + script.relative_to(built_book).as_posix())
        yield tab


@pytest.fixture
def visit(page, site):
    """Open a figure's chapter, with settings in the link if any are given, and scroll to the figure."""
    from tests.live.reader import open_figure

    return lambda name, **settings: open_figure(page, site, name, **settings)
