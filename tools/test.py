"""Lint, type-check, build the book with its PDF, and run the tests, all side by side. Arguments go to pytest."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.browser import chromium
from tools.check import check_types, lint, run_module, run_tests
from tools.npm import install_packages, npm
from tools.outcome import VARIABLE, announcing


def main(argv: Sequence[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(f"usage: python -m tools test [PYTEST ARGUMENTS]\n\n{__doc__}")
        return 0
    lint()
    install_packages()
    npm("run", "check")
    with chromium():  # installs it if need be, before several processes try to at once
        pass
    with TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        os.environ[VARIABLE] = folder
        steps = [pool.submit(_build, Path(folder)), pool.submit(check_types, "linux", "win32")]
        try:
            run_tests(*argv)
        finally:
            for step in steps:  # a failure here is the cause of any in the tests, so it has the last word
                step.result()
    return 0


def _build(folder: Path) -> None:
    with announcing(folder):
        run_module("tools", "book", "--pdf", captured=True)
