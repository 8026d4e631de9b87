"""Find, install and start Chromium."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

from tools.errors import BuildError

# The shell is Chromium without its windows, and opens a page in half the time.
_NAMES = ("chromium-headless-shell", "google-chrome", "google-chrome-stable", "chromium", "chromium-browser")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def _find(playwright: Playwright) -> str | None:
    if chosen := os.environ.get("PERCLIB_CHROMIUM"):
        if not (found := shutil.which(chosen)):
            raise BuildError(f"PERCLIB_CHROMIUM names {chosen}, which is not a program.")
        return found
    return next(filter(None, map(shutil.which, (*_NAMES, playwright.chromium.executable_path))), None)


def is_root_on_debian() -> bool:
    return sys.platform == "linux" and Path("/etc/debian_version").exists() and os.geteuid() == 0


def install_from_debian(*arguments: str) -> None:
    """Try to install Debian's packages. The caller looks for the program that it wanted."""
    for command in (["apt-get", "update", "-q"], ["apt-get", "install", "-qy", "fonts-liberation", *arguments]):
        subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, check=False)


def _install(playwright: Playwright) -> str:
    """Take Debian's package where we may install it, and otherwise Playwright's download."""
    print("Chromium was not found; installing it.", flush=True)
    for package in ("chromium-headless-shell", "chromium") if is_root_on_debian() else ():
        install_from_debian(package)
        if found := _find(playwright):
            return found
    subprocess.run([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"], check=False)
    if found := _find(playwright):
        return found
    raise BuildError("Chromium could not be installed. Install it or Chrome, and name it in PERCLIB_CHROMIUM.")


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """A headless Chromium with these command-line flags, installed first if none is found."""
    with sync_playwright() as playwright:
        program = _find(playwright) or _install(playwright)
        browser = playwright.chromium.launch(executable_path=program, args=[*_QUIET, *flags])
        try:
            yield browser
        finally:
            browser.close()
