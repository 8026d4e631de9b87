"""The library's table tools work with the lowest version of each package that pyproject.toml allows."""

import sys
import tomllib

import pytest

from tests.packaging.environments import Environment
from tools.paths import ROOT

# For the tests themselves, and for writing the workbooks that they read.
TEST_TOOLS = ("pytest", "hypothesis", "openpyxl")
TESTS = ("test_labels_and_dates.py", "test_saved_tables.py", "test_reading_rules.py", "test_evaluate.py")


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="the lowest versions have no wheels for this Python")
def test_the_lowest_versions_pass_the_tests_of_reading_and_evaluation(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [project["optional-dependencies"][name] for name in ("advice", "parquet", "models")]
    lowest = [requirement.replace(">=", "==") for group in (project["dependencies"], *extras) for requirement in group]
    assert all("==" in requirement for requirement in lowest)
    environment = Environment.new(tmp_path, with_pip=False)
    environment.install("--only-binary=:all:", *lowest, *TEST_TOOLS)
    options = (
        "-q",
        "-p",
        "no:cacheprovider",
        "--confcutdir",
        "tests/advice",
        "-o",
        "addopts=--import-mode=importlib",
        "-o",
        "filterwarnings=",
    )
    output = environment.run("-m", "pytest", *options, *(f"tests/advice/{name}" for name in TESTS), folder=ROOT)
    assert " passed" in output
