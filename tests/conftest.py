"""How the tests are shared among processes, and fixtures for those that open the built book in a browser."""

import gc
import re
from contextlib import ExitStack

import pytest

from tests.browsing import DESKTOP, borrowed_context, served, tab_at

OUTSIDE = re.compile(r"https?://(?!127\.0\.0\.1[:/])")
# Started first among their kind, so that no process is left to run one alone at the end.
SLOWEST = {
    "test_build.py",
    "test_chapters.py",
    "test_controls.py",
    "test_lowest_versions.py",
    "test_other_browsers.py",
    "test_pages.py",
    "test_routes.py",
}


def pytest_ignore_collect(collection_path):
    """The search for doctests would import every file here, and some are scripts for a test to run."""
    return (collection_path.suffix == ".py" and not collection_path.name.startswith("test_")) or None


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What collection imports lives to the end, so the garbage collector need not search it again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give each file to one process, so that its fixtures are made once.

    Last come those that wait for the book, and those with a browser, which holds the thread's event loop for good.
    The files that use the built assignments stay together, since building those takes long.
    """
    assignments = {item.path for item in items if "built" in item.fixturenames}
    groups = {item: "assignments" if item.path in assignments else item.nodeid.partition("::")[0] for item in items}
    last = {groups[item] for item in items if {"after_the_build", "browser"} & set(item.fixturenames)}
    slowest = {groups[item] for item in items if item.path.name in SLOWEST} | {"assignments"}
    for item, group in groups.items():
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: (groups[item] in last, groups[item] not in slowest))


@pytest.fixture(scope="session")
def after_the_build():
    """`make test` builds the book while the other tests run."""
    from tools.outcome import wait_for_build

    wait_for_build()


@pytest.fixture(scope="session")
def built_book(after_the_build):
    """The folder of the site."""
    from tools.paths import HTML
    from tools.serve import require_book

    require_book()
    return HTML


@pytest.fixture(scope="session")
def site(built_book):
    """The site's address."""
    with served(built_book) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    from tools.browser import chromium

    # Playwright's own way to block requests would switch off the cache.
    no_other_hosts = ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with chromium("--process-per-site", *no_other_hosts) as started:
        yield started


@pytest.fixture(scope="session")
def first_tab(browser, site):
    """A tab that stays open at the site. The tests' tabs share its process, and so whatever that has compiled."""
    with tab_at(browser, site) as tab:
        yield tab


@pytest.fixture
def open_page(browser, request):
    """Make a page from Playwright's context options. Outside requests are blocked, and fail the test.

    `page.problems` collects console errors, exceptions and failed responses.
    """
    outside = []

    def note_if_outside(sent):
        if OUTSIDE.match(sent.url):
            outside.append(sent.url)

    def make(viewport=DESKTOP, color_scheme=None, reduced_motion=None, **options):
        if options or "site" not in request.fixturenames:  # these options hold for a whole context
            context = contexts.enter_context(browser.new_context(**options))
        else:
            context = contexts.enter_context(borrowed_context(request.getfixturevalue("first_tab")))
        context.set_default_timeout(120_000)  # only a guard against hanging: CI machines can be slow
        context.on("request", note_if_outside)
        contexts.callback(context.remove_listener, "request", note_if_outside)
        page = context.new_page()
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme, reduced_motion=reduced_motion)
        page.problems = []
        page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on("response", lambda response: response.status >= 400 and page.problems.append(response.url))
        return page

    with ExitStack() as contexts:
        yield make
    assert not outside


@pytest.fixture
def page(open_page):
    return open_page()
