"""Every cell, starter and solution runs in the browser, with its check."""

import pytest
from playwright.sync_api import expect

from tests.live.exercises import EXERCISES, NOTEBOOKS, exercise
from tests.live.reader import assert_live_parts_accessible, cell_in
from tests.site.pages import without_python

# One worker for a chapter, where the page would start one for each run.
RUN_ALL = """async (runs) => {
    const script = document.querySelector("script[src*='/live.js']").src;
    const worker = new RealWorker(new URL("worker.js", script), { type: "module", name: "cell_runner" });
    let printed = "";
    const next = (kind) => new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => {
            if (data.kind === "output") printed += JSON.parse(data.json);
            if (data.kind === "failed") reject(new Error(data.reason));
            if (data.kind === kind) resolve(data);
        };
    });
    await next("ready");
    const results = [];
    for (const run of runs) {
        printed = "";
        worker.postMessage(JSON.stringify({ kind: "run", ...run }));
        const { json } = await next("result");
        results.push({ ...JSON.parse(json), printed });
    }
    return results;
}"""
CELLS = "cells => cells.map(({ dataset: { id, code, check } }) => [id, code, check])"
PUBLISHED = "cells => cells.map(cell => [cell.dataset.code, cell.querySelector('.live-output').textContent])"


@pytest.mark.parametrize("chapter", NOTEBOOKS)
def test_each_cell_prints_what_is_published_and_each_solution_passes_but_no_starter(page, site, chapter):
    page.add_init_script("window.RealWorker ??= Worker; Worker = class { postMessage() {} terminate() {} }")
    page.goto(f"{site}notebooks/{chapter}.html")
    exercises = [one for one in EXERCISES if one.chapter == chapter and not one.needs_notebook]
    shown = page.locator(".live-cell[data-check]").evaluate_all(CELLS)
    assert shown and shown == [[one.name, one.starter, one.check] for one in exercises]

    published = page.locator(".live-cell:not([data-check])").evaluate_all(PUBLISHED)
    assert published and all(output for _, output in published)

    runs = [{"code": code} for code, _ in published]
    runs += [{"code": code, "check": one.check} for one in exercises for code in (one.starter, one.solution)]
    results = page.evaluate(RUN_ALL, runs)
    for _, output in published:
        result = results.pop(0)
        assert "traceback" not in result and result["printed"].rstrip() == output, result
    states = [result["verdict"]["state"] if "verdict" in result else result["traceback"] for result in results]
    assert states == ["unanswered", "right"] * len(exercises), results
    assert not [result for result in results if "Warning" in result["printed"]]


def test_a_reader_works_through_an_exercise_with_a_plot(page, site):
    one = exercise("5.2")
    page.goto(f"{site}notebooks/{one.chapter}.html")
    hint = page.get_by_text("You need neither")
    expect(page.locator(".admonition.hint.toggle-hidden").filter(has=hint)).to_have_count(1)
    cell = cell_in(page, one.name)
    cell.run()
    expect(cell.verdict).to_have_text("Still to do: replace the dots (...) in excess_factor.")
    cell.run(one.starter.replace("return ...", "return (r + r**-0.5) / 2"))
    expect(cell.verdict).to_contain_text("they are not equal")
    assert_live_parts_accessible(page)
    cell.run(one.solution)
    expect(cell.verdict).to_have_text("Right.")
    expect(cell.output.get_by_role("img", name="Plot of factor against r")).to_be_visible()
    cell.editor.press("x")
    expect(cell.verdict).to_be_empty()  # it was about other code

    page.locator(".cell.tag_solution summary").nth(1).click()
    expect(page.locator(".tag_solution .live-picture img:visible")).not_to_have_js_property("naturalWidth", 0)
    assert not page.problems


@pytest.mark.parametrize("one", [one for one in EXERCISES if one.needs_notebook], ids=str)
def test_an_exercise_that_needs_the_notebook_links_to_it(page, site, one):
    without_python(page).goto(f"{site}notebooks/{one.chapter}.html")
    with page.expect_download() as started:
        page.get_by_text("packages that the page lacks").get_by_role("link").click()
    assert one.name in started.value.path().read_text(encoding="utf-8")
