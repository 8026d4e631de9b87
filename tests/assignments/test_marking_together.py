"""A lecturer and an assistant mark one class, in a browser, through the real command."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.assignments import tiny
from tests.assignments.answers import CONFINED, canvas_download, enter_marks, read_csv
from tools.assignments import grade
from tools.errors import BuildError
from tools.paths import ROOT

GRADES = Path("grades", tiny.NAME)
PATIENCE = 120  # seconds; only a guard against hanging
WITHOUT_A_BROWSER = "import webbrowser, runpy; webbrowser.open = id; runpy.run_module('tools', run_name='__main__')"


@pytest.fixture
def start(tiny_class, course):
    """Start `grade --mark`, and return its process and address. Only the plots are left to mark."""
    canvas_download("all.zip", {who: tiny_class(who) for who in ("11", "12")})
    grade.main(["1", "all.zip"])
    enter_marks(GRADES / "grades.csv", {who: {"written": "2"} for who in ("11", "12")})
    environment = os.environ | {"PERCLIB_BUILD": str(course.parent), "PYTHONPATH": str(ROOT)}
    started = []

    def start():
        command = [sys.executable, "-c", WITHOUT_A_BROWSER, "grade", "1", "all.zip", "--mark"]
        command += [] if CONFINED else ["--unconfined"]
        started.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8"))
        return started[-1], next(line.split()[-1] for line in started[-1].stdout if "Mark at" in line)

    yield start
    for process in started:
        process.kill()
        process.communicate()


class Tab:
    """Ann's boxes, in a browser of its own."""

    def __init__(self, open_page, address):
        self.page = open_page()
        self.page.goto(address)
        self.section = self.page.locator("section").first
        self.mark, self.comment = self.section.get_by_label("Mark"), self.section.get_by_label("Comment")

    def says(self, text, field="mark"):
        expect(self.section.locator(f"[data-for={field}]")).to_contain_text(text, timeout=PATIENCE * 1000)

    def click(self, button):
        self.page.get_by_role("button", name=button).click()


def anns(*columns):
    row = read_csv(GRADES / "grades.csv")[0]
    return [row[column] for column in columns]


def returned():
    path = GRADES / "return" / "canvas-marks.csv"
    return [row["Lab 1 (5502)"] for row in read_csv(path)[1:]] if path.exists() else []


def test_a_refused_entry_changes_nothing(start, open_page):
    tab = Tab(open_page, start()[1])
    tab.mark.fill("1.5")
    tab.says("Saved.")
    for slip in ("99", "1.5g", "15", "nan"):
        tab.mark.clear()
        tab.mark.press_sequentially(slip)
        tab.says(f"not '{slip}'. “1.5” stands.")
        assert anns("plot", "total") == ["1.5", "9.5"]
    tab.mark.clear()
    tab.mark.press("Enter")
    tab.says("Saved.")
    assert anns("plot") == [""]


def test_no_tab_replaces_what_it_has_not_seen(start, open_page):
    _, address = start()
    lecturer, assistant = Tab(open_page, address), Tab(open_page, address)
    assistant.page.route("**/poll", lambda route: route.fulfill(json={"saved": {}, "problem": ""}))  # not heard yet
    lecturer.mark.fill("2")
    lecturer.comment.fill("Clear axes")
    lecturer.says("Saved.")
    lecturer.says("Saved.", "comment")

    assistant.mark.fill("1")
    assistant.comment.fill("No legend")
    assistant.says("another tab has entered “2”")
    assistant.says("another tab has entered “Clear axes”", "comment")
    assert anns("plot", "plot comment") == ["2", "Clear axes"]

    assistant.page.get_by_role("button", name="Keep theirs").first.click()
    assistant.comment.fill("Clear axes, no legend")
    assistant.click("Replace it with mine")
    lecturer.says("Changed in another tab.", "comment")
    assert (assistant.mark.input_value(), lecturer.comment.input_value()) == ("2", "Clear axes, no legend")
    assert anns("plot", "plot comment", "total") == ["2", "Clear axes, no legend", "10"]
    assert not lecturer.page.problems + assistant.page.problems


def test_one_command_writes_and_the_last_tab_to_finish_ends_it(start, open_page):
    first, address = start()
    second, same_address = start()
    assert (second.wait(PATIENCE), same_address) == (0, address)
    with pytest.raises(BuildError, match="Another grade command is writing"):
        grade.main(["1", "all.zip", "--again"])

    lecturer, assistant = Tab(open_page, address), Tab(open_page, address)
    assistant.mark.fill("1")
    lecturer.says("Changed in another tab.")
    lecturer.click("Finish")
    expect(lecturer.page.locator("body")).to_contain_text("Another tab is still open", timeout=PATIENCE * 1000)
    assert returned() == ["36.00"]

    assistant.mark.fill("0")
    assistant.says("Saved.")
    deadline = time.monotonic() + PATIENCE
    while returned() != ["32.00"]:  # without anyone asking for it
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assistant.click("Finish")
    assert first.wait(PATIENCE) == 0


@pytest.fixture
def in_a_terminal():
    """Under nohup the command would inherit the order to ignore a hang-up, and rightly keep to it."""
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, before)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signal")
@pytest.mark.usefixtures("in_a_terminal")
def test_closing_the_terminal_loses_nothing_and_an_open_page_goes_on_after_a_restart(start, open_page, tiny_class):
    command, address = start()
    tab = Tab(open_page, address)
    tab.mark.fill("1")
    tab.says("Saved.")
    command.send_signal(signal.SIGHUP)
    assert (command.wait(PATIENCE), returned()) == (0, ["36.00"])

    tab.mark.fill("2")
    tab.says("Not saved: the grade command has stopped")
    canvas_download("late.zip", {"12": tiny_class("12", written="Second thoughts.")})
    grade.main(["1", "late.zip"])
    assert start()[1] == address
    tab.says("Saved.")
    assert anns("plot") == ["2"]

    bob = tab.page.locator("section").last
    bob.get_by_label("Mark").fill("2")
    expect(bob).to_contain_text("notebook has changed. Reload", timeout=PATIENCE * 1000)
    assert read_csv(GRADES / "grades.csv")[1]["plot"] == ""
