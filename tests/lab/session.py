"""A JupyterLab server on this machine, with a notebook open in the browser."""

import json
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 600_000  # milliseconds; a cell may have to install packages, on a busy machine
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    # JupyterLab would otherwise ask the internet for news, updates and extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def away_from_the_checkout():
    """The environment variables of a reader who has no clone."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "PERCLIB_"))}


@contextmanager
def jupyterlab(browser, python, notebook, **variables):
    """Start this Python's JupyterLab in the notebook's folder, without the user's own settings, and yield the page."""
    with (
        _server(python, notebook.parent, variables) as details,
        browser.new_context(viewport={"width": 1280, "height": 1100}) as context,
    ):
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.goto(f"{details['url']}lab/tree/{notebook.name}?token={details['token']}")
        wait_until_idle(page)
        yield page


def wait_until_idle(page):
    page.get_by_text(re.compile(r"\| Idle")).wait_for()


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


@contextmanager
def _server(python, folder, variables):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        environment = away_from_the_checkout() | {name: str(Path(scratch, name)) for name in names} | variables
        log, runtime = Path(scratch, "server.log"), Path(scratch, "JUPYTER_RUNTIME_DIR")
        with log.open("wb") as output:
            command = [python, "-m", "jupyterlab", *OPTIONS]
            server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + PATIENCE / 1000
            while not (found := [text for file in runtime.glob("jpserver-*.json") if (text := file.read_bytes())]):
                assert server.poll() is None and time.monotonic() < deadline, log.read_bytes()
                time.sleep(0.2)
            yield json.loads(found[0])
        finally:
            server.terminate()
            server.wait(60)
