"""The rules that keep a chapter readable: what is folded, what never is, and what comes first."""

import re
import warnings

import nbformat
import numpy as np
import pytest

import perclib
from tests.helpers import assert_mean
from tests.site.pages import LAPTOP, without_python
from tools.paths import ROOT
from tools.site.parameters import declared

FILES = {path.name[:2]: path for path in sorted((ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))}
CELLS = {number: {cell.id: cell for cell in nbformat.read(path, 4).cells} for number, path in FILES.items()}
FOLDED_BOX = re.compile(r"^:::\{admonition\}[^\n]*\n:class: [^\n]*dropdown.*?^:::$", re.MULTILINE | re.DOTALL)

every_chapter = pytest.mark.parametrize("number", FILES)


def prose(number):
    return "\n".join(cell.source for cell in CELLS[number].values() if cell.cell_type == "markdown")


def is_folded(cell):
    return "hide-input" in cell.metadata.get("tags", [])


@every_chapter
def test_everything_between_the_opening_and_the_first_section_is_folded(number):
    _, objectives, parameters, imports, first_section, *_ = CELLS[number].values()
    assert FOLDED_BOX.fullmatch(objectives.source)
    assert "parameters" in parameters.metadata.tags and is_folded(parameters)
    assert "import perclib" in imports.source and is_folded(imports)
    assert first_section.source.startswith("## ")


def test_every_correction_is_folded_under_a_short_title():
    boxes = re.findall(r"\{admonition\} (Correction.*)\n(.*)", "\n".join(map(prose, FILES)))
    assert boxes and {classes for _, classes in boxes} == {":class: correction dropdown"}
    assert [title for title, _ in boxes if len(title) > 32] == []  # a phone's line


@pytest.mark.parametrize(
    ("number", "result"),
    [
        ("02", r"\epsilon_\mathrm{f} = \sigma^2 + \tilde{w}^2"),
        ("02", r"\epsilon_\mathrm{test} = \epsilon_\mathrm{f}\, \frac{\chi^2_m}{m}"),
        ("02", r"\Sigma_1^2 = 2\langle\epsilon_\mathrm{f}^2\rangle"),
        ("04", r"the best weight decay is $\lambda = \sigma^2$"),
        ("04", r"\lambda G_0^2 + (\alpha + \lambda - 1)\, G_0 - 1 = 0"),
        ("04", "the error is spread over many directions"),
        ("05", r"n^{4/5}"),
        ("05", r"\frac{(1 - r)(\lambda + r)}{r}"),
        ("05", "the law of region (c) does not apply"),
    ],
)
def test_a_result_that_later_pages_use_is_not_folded_away(number, result):
    assert result in " ".join(FOLDED_BOX.sub("", prose(number)).split())


@every_chapter
def test_no_numbered_equation_is_folded_away(number):
    assert not any(r"\tag{" in box for box in FOLDED_BOX.findall(prose(number)))


@every_chapter
def test_no_cell_silences_a_warning(number):
    assert not any(
        re.search(r"""(simplefilter|filterwarnings)\(["']ignore""", c.source) for c in CELLS[number].values()
    )


def test_chapter_7_prints_the_warnings_of_its_approximations(capsys):
    filters = list(warnings.filters)
    exec(CELLS["07"]["try-it"].source, {})
    exact, approximate = capsys.readouterr().out.split("expansion:", 1)
    assert "Warning" not in exact and "Warning" in approximate
    assert warnings.filters == filters


def test_chapter_2_shows_numpy_before_it_calls_the_library():
    shown = [cell for cell in CELLS["02"].values() if cell.cell_type == "code" and not is_folded(cell)]
    assert shown[0].id == "one-experiment" and "perclib" not in shown[0].source
    assert len(list(filter(None, shown[0].source.splitlines()))) <= 12


def test_the_numpy_experiment_has_the_librarys_mean_and_variance():
    code, settings = compile(CELLS["02"]["one-experiment"].source, "cell", "exec"), declared(FILES["02"])
    outcomes = []
    for seed in range(1000):
        names = settings | {"np": np, "seed": seed}
        exec(code, names)
        outcomes.append((names["measured"], names["actual"]))
    measured, actual = np.transpose(outcomes)
    model = perclib.LinearPerceptron(settings["n"], settings["noise_var"], settings["weight_decay"])
    assert_mean(actual, perclib.generalization_error(model, settings["p"]))
    assert_mean(measured - actual, 0)
    assert_mean((measured - actual) ** 2, perclib.estimate_variance(model, settings["p"], settings["m"]))


@pytest.fixture
def laptop(open_page):
    return without_python(open_page(viewport=LAPTOP))


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def test_the_front_page_opens_with_the_figure_its_controls_and_the_answer(laptop, site):
    laptop.goto(f"{site}book/index.html")
    sliders = laptop.locator("#figure-best-split input[type=range]").all()
    answer = laptop.locator("article p", has_text="No fixed fraction is right")
    assert len(sliders) == 3 and max(map(bottom, [*sliders, answer])) < 768
