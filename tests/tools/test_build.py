"""The build, on a copy of the project whose book is one small notebook."""

import json
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.paths import NODE_MODULES, ROOT

TOC = "format: jb-book\nroot: book/index\nparts:\n- caption: Part\n  chapters:\n  - file: notebooks/01_small\n"
# A large product, whose last digits depend on how it is divided between threads.
CODE = """import numpy as np
import perclib
model = perclib.LinearPerceptron(300, noise_var, 0.05)
errors = perclib.simulate(model, 700, runs=2, rng=seed, method="dense").generalization"""
PROSE = "About {eval}`perclib.__doc__`, noise {eval}`noise_var`, error {eval}`errors.sum().hex()`."


class Project:
    def __init__(self, folder):
        self.folder = folder
        skipped = shutil.ignore_patterns("__pycache__", "node_modules", "*.md")
        for name in ("perclib", "tools", "book"):
            shutil.copytree(ROOT / name, folder / name, ignore=skipped)
        for name in ("pyproject.toml", "requirements.txt", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, folder)
        # The browser's Python takes long to pack, and has its own tests.
        config = (ROOT / "_config.yml").read_text(encoding="utf-8").replace("    - tools.live.extension\n", "")
        (folder / "_config.yml").write_text(config, encoding="utf-8")
        (folder / "_toc.yml").write_text(TOC, encoding="utf-8")
        (folder / "book" / "index.md").write_text("# Front\n", encoding="utf-8")
        (folder / "book" / "node_modules").symlink_to(NODE_MODULES, target_is_directory=True)
        (folder / "notebooks").mkdir()
        self.write()

    def write(self, code=CODE, prose=PROSE):
        parameters = new_code_cell("noise_var = 0.2\nseed = 0", metadata={"tags": ["parameters"]})
        cells = [new_markdown_cell("# Small"), parameters, new_code_cell(code), new_markdown_cell(prose)]
        for number, cell in enumerate(cells):
            cell.id = f"cell-{number}"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        nbformat.write(new_notebook(cells=cells, metadata=kernel), self.folder / "notebooks" / "01_small.ipynb")

    def build(self, *arguments, **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PERCLIB_")}
        command = [sys.executable, "-m", "tools", "book", *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=inherited | environment, capture_output=True, encoding="utf-8"
        )

    def page(self, *arguments, **environment):
        done = self.build(*arguments, **environment)
        assert done.returncode == 0, done.stderr
        self.was_executed = "Executing" in done.stdout
        return self.published

    @property
    def published(self):
        return (self.folder / "_build" / "html" / "notebooks" / "01_small.html").read_text(encoding="utf-8")


@pytest.fixture
def project(tmp_path, built_book):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def first_build(tmp_path_factory, built_book):
    project = Project(tmp_path_factory.mktemp("project"))
    assert "noise 0.2," in project.page("--jobs", "1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    assert project.was_executed
    return project


def test_a_notebook_runs_again_when_perclib_changes_and_not_otherwise(project, first_build):
    shutil.copytree(first_build.folder / "_build", project.folder / "_build")
    assert "Binder" not in project.page() and not project.was_executed
    with (project.folder / "perclib" / "__init__.py").open("a", encoding="utf-8") as file:
        file.write('__doc__ = "changed"\n')
    assert "About changed, noise" in project.page()


def test_one_seed_gives_the_same_numbers_on_any_number_of_threads(project, first_build):
    assert project.page("--jobs", "4", OMP_NUM_THREADS="4", OPENBLAS_NUM_THREADS="4") == first_build.published


def test_settings_reach_the_page_and_the_download(project):
    page = project.page("noise_var=1e-3", PERCLIB_REPOSITORY="https://github.com/owner/name")
    assert "noise 0.001," in page
    assert "mybinder.org/v2/gh/owner/name/" in page and "colab.research.google.com/github/owner/name/" in page
    download = json.loads((project.folder / "_build/html/downloads/01_small.ipynb").read_text(encoding="utf-8"))
    source = "".join(line for cell in download["cells"] for line in cell["source"])
    assert "noise_var = 0.001" in source


def test_a_misspelt_parameter_fails_before_anything_runs(project):
    done = project.build("noise=0.5")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "error: 'noise' is not a parameter. The parameters are noise_var, seed.\n"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"code": "1 / 0"}, "ZeroDivisionError"),
        ({"code": CODE + "\nimport warnings; warnings.warn('careful')"}, "careful"),
        ({"prose": "{eval}`misspelt`"}, "misspelt"),
        ({"prose": "[A link](nowhere.md)"}, "nowhere.md"),
        ({"prose": r"$\episilon$"}, r"\episilon"),
    ],
    ids=["exception", "warning", "inline expression", "link", "TeX"],
)
def test_a_fault_fails_the_build_and_keeps_the_last_site(project, change, message):
    earlier = project.folder / "_build" / "html" / "notebooks" / "01_small.html"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("the last good page", encoding="utf-8")
    project.write(**change)
    done = project.build()
    assert done.returncode == 1 and message in done.stderr
    assert project.published == "the last good page"
