"""Tests wait for the build beside them, and never go on after one that failed."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from tools import test
from tools.errors import BuildError
from tools.outcome import VARIABLE, announcing, wait_for_build


def test_the_wait_ends_with_the_build_and_no_sooner(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    with ThreadPoolExecutor() as pool:
        with announcing(tmp_path):
            waiting = pool.submit(wait_for_build)
            with pytest.raises(TimeoutError):
                waiting.result(timeout=0.1)
        waiting.result(timeout=60)


def test_a_failed_build_fails_whoever_waits(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    with pytest.raises(ZeroDivisionError), announcing(tmp_path):
        raise ZeroDivisionError
    with pytest.raises(BuildError, match="failed to build"):
        wait_for_build()


@pytest.mark.parametrize("failing", ["lint", "check_types", "run_module", "run_tests"])
def test_a_failure_of_any_step_fails_the_command(failing, monkeypatch):
    def fail(*arguments, **options):
        raise BuildError(failing)

    monkeypatch.setenv(VARIABLE, "")
    monkeypatch.setattr(test, "chromium", nullcontext)
    for step in ("lint", "install_packages", "npm", "check_types", "run_module", "run_tests"):
        monkeypatch.setattr(test, step, fail if step == failing else lambda *arguments, **options: None)
    with pytest.raises(BuildError, match=failing):
        test.main([])
