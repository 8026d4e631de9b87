"""The site's server, and tabs that share one of Chromium's processes."""

from contextlib import contextmanager

DESKTOP = {"width": 1280, "height": 900}


def served(folder):
    """The address has a prefix, as on GitHub Pages, so that a link from the root fails."""
    from tools.serve import serving

    return serving(folder, prefix="/some/prefix/")


@contextmanager
def tab_at(browser, site):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(f"{site}_static/live/licences.txt")
        yield tab


@contextmanager
def borrowed_context(tab):
    """The tab's context, left afterwards as a new reader would find it."""
    context = tab.context
    yield context
    for page in set(context.pages) - {tab}:
        page.close()
    context.unroute_all(behavior="ignoreErrors")
    context.clear_permissions()
    tab.evaluate("localStorage.clear()")
