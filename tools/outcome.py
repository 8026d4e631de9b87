"""How the tests that need the book wait for the build that runs beside them."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.errors import BuildError

VARIABLE = "PERCLIB_BUILD_OUTCOME"  # names the folder in which the outcome will appear


@contextmanager
def announcing(folder: Path) -> Iterator[None]:
    """Leave word in the folder of how the block ended."""
    outcome = "failed"
    try:
        yield
        outcome = "built"
    finally:
        (folder / outcome).touch()


def wait_for_build() -> None:
    """Return at once if no build runs beside us. After one that failed, the last good site must not be tested."""
    if not (folder := os.environ.get(VARIABLE)):
        return
    while not any(Path(folder).iterdir()):
        time.sleep(0.5)
    if not Path(folder, "built").exists():
        raise BuildError("The book failed to build.")
