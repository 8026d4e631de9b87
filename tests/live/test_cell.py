"""The code cell in the page."""

from playwright.sync_api import expect

from tests.browsing import DESKTOP
from tests.live.reader import LiveCell, assert_live_parts_accessible, page_of


def test_a_cell_is_edited_run_stopped_and_reset(page, visit):
    figure = visit("split_cost", runs=10).reaches("done")
    cell = LiveCell(page.locator(".live-cell").first)
    published = cell.editor.inner_text(), cell.output.text_content()

    cell.editor.press("ControlOrMeta+a")
    page.keyboard.type("1/4")  # "/" is also the site's search key
    assert cell.run() == "0.25\n"
    code = "import numpy as np\nprint('<b>text</b>', np.array([1]).itemsize, np.fft.fft([1, 1]).real)\ninput()"
    printed = cell.run(code)
    assert printed.startswith("<b>text</b> 4 [2. 0.]\n") and "EOFError" in printed
    assert "perclib.advice, is not in the page" in cell.run("from perclib.advice import advise")
    expect(cell.element).to_contain_text("integers have 32 bits")

    cell.start("while True: print('again')")
    expect(cell.output).to_contain_text("Further output is not shown")
    figure.type(total=300).assert_equals_native(total=300)  # a figure does not wait for a cell
    cell.button("Stop").press("Enter")
    expect(cell.activity).to_have_text("Stopped.")
    expect(cell.button("Run")).to_be_focused()
    assert not page.problems

    cell.run("import os; os._exit(1)")
    expect(cell.activity).to_contain_text("Python crashed and has restarted")
    assert cell.run("6 * 7") == "42\n"

    cell.button("Reset code").click()
    assert (cell.editor.inner_text(), cell.output.text_content()) == published
    cell.editor.press("Tab")
    expect(cell.button("Run")).to_be_focused()
    for stop in (cell.button("Undo reset"), cell.button("Download"), cell.element.get_by_role("link"), cell.output):
        page.keyboard.press("Tab")
        expect(stop).to_be_focused()
    expect(cell.output).to_have_attribute("tabindex", "0")  # it scrolls whenever it grows long


def test_nothing_that_a_cell_does_reaches_the_figures_or_the_next_run(page, visit):
    figure = visit("split_cost", runs=10).reaches("done")
    cell = LiveCell(page.locator(".live-cell").first)
    published = cell.output.text_content()
    assert "MemoryError" in cell.run("import numpy as np\nx = []\nwhile True: x.append(np.empty(2*10**7))")
    cell.run(
        "import builtins, os, numpy, perclib\n"
        "os.remove(perclib.__file__)\n"
        "perclib.figures.FIGURES.clear()\n"
        "perclib.optimal_split = perclib.formulas = numpy.sqrt = builtins.round = None"
    )
    cell.run("import js\njs.postMessage(js.JSON.parse('" + '{"kind": "result", "json": "not JSON"}' + "'))")
    expect(cell.activity).to_contain_text("its reply was unreadable")

    cell.button("Reset code").click()
    cell.output.evaluate("output => output.replaceChildren()")
    assert cell.run().rstrip() == published
    figure.type(total=300).assert_equals_native(total=300)


def test_a_cell_draws_and_fits_a_phone(open_page, site):
    page = open_page(viewport={"width": 375, "height": 667})
    page.goto(site + page_of("split_cost"))
    cell = LiveCell(page.locator(".live-cell").first)
    printed = cell.run(
        "from perclib import figures\n"
        "print('a long line ' * 20, 'x' * 99)\n"
        "display(figures.chart([1, 2, 3], {'<i>mine</i>': [-5, 0, 7]}, x_label='days'))\n"
        "figures.split_cost(runs=10)"
    )
    assert "panels" not in printed
    expect(cell.output.locator("svg")).to_have_count(2)
    own = cell.output.get_by_role("img", name="Plot of y against days: <i>mine</i>.")
    expect(own).to_contain_text("<i>mine</i>")
    cell.output.locator(".live-plot").first.press("End")
    expect(cell.output.locator(".live-tip").first).to_contain_text("y: 7")

    for part in (cell.output, cell.element.locator(".cm-scroller"), page.locator("html")):
        assert part.evaluate("part => part.scrollWidth <= part.clientWidth")
    assert_live_parts_accessible(page)
    narrow = own.get_attribute("width")
    page.set_viewport_size(DESKTOP)
    expect(own).not_to_have_attribute("width", narrow)
    assert not page.problems


def test_a_run_can_be_tried_again_after_the_connection_has_dropped(page, visit):
    visit("split_cost", runs=10).reaches("done")
    cell = LiveCell(page.locator(".live-cell").first)
    page.context.route("**/packages.bin", lambda route: route.abort())
    cell.run("6 * 7")
    expect(cell.activity).to_contain_text("packages.bin could not be downloaded. Press Run to try again")
    page.context.unroute("**/packages.bin")
    assert cell.run() == "42\n"
