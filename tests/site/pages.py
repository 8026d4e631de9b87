"""What the tests of the pages share."""

from pathlib import Path

from tools.paths import NODE_MODULES

LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 375, "height": 667}
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")
UNFOLD = """() => {
    for (const box of document.querySelectorAll("article details")) box.open = true;
    for (const box of document.querySelectorAll("article .toggle-hidden")) box.classList.remove("toggle-hidden");
}"""
OVERFLOW = """() => Math.max(
    ...[document.documentElement, document.querySelector(".bd-article-container")].map(
        (element) => element.scrollWidth - element.clientWidth,
    ),
)"""
_SERIOUS_VIOLATIONS = Path(__file__).with_name("serious_violations.js").read_text(encoding="utf-8")


def without_python(page):
    """For a test that does not need Python, which would otherwise start by itself."""
    page.add_init_script("window.Worker = class extends EventTarget { postMessage() {} terminate() {} }")
    return page


def settle(page):
    """Wait for the fonts, and for the frames in which tables adapt to their room."""
    page.evaluate("""async () => {
        for (let frame = 0; frame < 3; frame++) {
            await Promise.all([document.fonts.ready, new Promise(requestAnimationFrame)]);
        }
    }""")


def assert_accessible(page, selector="article.bd-article"):
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=NODE_MODULES / "axe-core" / "axe.min.js")
    assert not (found := page.evaluate(_SERIOUS_VIOLATIONS, selector)), "\n".join(found)
