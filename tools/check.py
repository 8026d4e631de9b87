"""Lint, type-check, and run the library's tests side by side, with no book or browser. Arguments go to pytest."""

import subprocess
import sys
from collections.abc import Sequence

from tools.errors import BuildError
from tools.paths import ROOT

# The figures, the ledger and the assignments are left to `make test`.
LIBRARY_TESTS = ("perclib", "tests/formulas", "tests/samplers", "tests/estimates", "tests/advice")


def run_module(*arguments: str, captured: bool = False) -> None:
    """With `captured`, all that it prints comes at its end, and so is not mixed with what runs beside it."""
    heading = f"\n== {' '.join(arguments)}"
    if not captured:
        print(heading, flush=True)
    done = subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=ROOT,
        stdout=subprocess.PIPE if captured else None,
        stderr=subprocess.STDOUT if captured else None,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if captured:
        print(f"{heading}\n{done.stdout}", flush=True)
    if done.returncode:
        raise BuildError(f"`python -m {' '.join(arguments)}` failed; see under its heading above.")


def lint() -> None:
    run_module("ruff", "check")
    run_module("ruff", "format", "--check")


def check_types(*platforms: str) -> None:
    for platform in platforms:  # each has its own cache, or they would clear one another's
        run_module("mypy", f"--platform={platform}", f"--cache-dir=.mypy_cache/{platform}", captured=True)


def run_tests(*arguments: str) -> None:
    # Each process may hold a browser, so memory sets a limit before the cores do.
    run_module("pytest", "--numprocesses=logical", "--maxprocesses=4", *arguments)


def main(argv: Sequence[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(f"usage: python -m tools check [PYTEST ARGUMENTS]\n\n{__doc__}")
        return 0
    lint()
    check_types(sys.platform)
    beside_the_folders = sorted(f"tests/{file.name}" for file in (ROOT / "tests").glob("test_*.py"))
    run_tests(*LIBRARY_TESTS, *beside_the_folders, *argv)
    return 0
