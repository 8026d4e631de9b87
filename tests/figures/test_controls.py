"""Every control matters, and no setting within range breaks a figure."""

import itertools
import json
import math
import tracemalloc

import numpy as np
import pytest

from perclib import figures
from tests.figures.plots import with_runs

every_figure = pytest.mark.parametrize("figure", figures.FIGURES.values(), ids=figures.FIGURES)
# The only settings that may be refused are those with nothing finite to draw.
REFUSALS = ("has a finite bound", "has no equilibrium", "alpha_total must exceed 1")


def drawn(plot):
    """The numbers alone, so that a changed legend does not count as a changed plot."""
    return [[one[key] for key in ("x", "y", "low", "high")] for panel in plot["panels"] for one in panel["series"]]


def random_value(control, rng):
    """Half the draws are an end of the range, where the trouble is."""
    if rng.random() < 0.5:
        return rng.choice([control.low, control.high] + [0] * control.allows_zero).item()
    ends = np.log([control.low or 1e-4, control.high]) if control.log else (control.low, control.high)
    value = math.exp(rng.uniform(*ends)) if control.log else rng.uniform(*ends)
    return round(value) if control.integer else value


def check_drawable(plot):
    assert json.loads(json.dumps(plot, allow_nan=False)) == plot
    for panel in plot["panels"]:
        for axis in (panel["x"], panel["y"]):
            low, high = axis["limits"]
            assert (0 if axis["log"] else -math.inf) < low < high
            assert 2 <= len({tick["label"] for tick in axis["ticks"]}) == len(axis["ticks"]) <= 12
        for series in panel["series"]:
            assert len(series["x"]) == len(series["y"]) == len(series["low"]) == len(series["high"])
            for low, high in zip(series["low"], series["high"], strict=True):
                assert low is high is None or low <= high
            if panel["y"]["log"]:
                assert all(value is None or value > 0 for value in series["y"] + series["low"] + series["high"])


@every_figure
def test_every_control_changes_what_is_drawn(figure):
    base = figure.defaults | with_runs(figure, 10)
    before = [drawn(frame) for frame in figure.frames(**base)]
    for control in figure.controls:
        value = base[control.name]
        moved = 1 if isinstance(value, str) else value / 2 if value == control.high else value * 1.25 or 1
        frames = figure.frames(**base | {control.name: math.ceil(moved) if control.integer else moved})
        after = [drawn(next(frames))]
        if after[0] == before[0]:  # the theory stands still, so the simulation must show the change
            after += map(drawn, frames)
            assert after[-1] != before[-1], control.name


@every_figure
def test_any_settings_give_a_plot_of_the_same_size_or_a_clear_refusal(figure, trials=30):
    rng = np.random.default_rng(0)
    size = figures.layout(next(figure.frames()))
    plots = 0
    for _ in range(trials):
        settings = {control.name: random_value(control, rng) for control in figure.controls}
        try:
            frames = list(itertools.islice(figure.frames(**settings), 2))
        except ValueError as error:
            assert any(words in str(error) for words in REFUSALS), settings
            continue
        plots += 1
        for plot in frames:
            check_drawable(plot)
            assert figures.layout(plot)["height"] == size["height"], settings
    assert plots > trials / 2


@every_figure
def test_the_largest_settings_take_little_memory_a_frame(figure):
    settings = {control.name: control.high for control in figure.controls}
    # The largest n, and the largest that is simulated.
    for change in [{}, *[{"n": 5000}] * (settings.get("n", 0) > 5000)]:
        tracemalloc.start()
        try:
            list(itertools.islice(figure.frames(**settings | change), 5))
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert peak < 100e6


@every_figure
def test_theory_comes_first_and_progress_rises_to_one(figure):
    frames = list(figure.frames(**with_runs(figure, 40)))
    progress = [plot["progress"] for plot in frames]
    assert progress[0] == 0 and progress[-1] == 1
    assert (len(progress) > 2) == ("runs" in figure.defaults)
    assert progress == sorted(set(progress))
    assert frames[-1] == figure(**with_runs(figure, 40))


@pytest.mark.parametrize("name", ["pseudo_inverse", "upper_bounds", "scaling_prefactors", "phase_diagram"])
def test_error_bars_shrink_as_the_runs_come_in(name):
    def bars(plot):
        simulated = [one for one in plot["panels"][-1]["series"] if "simulated" in one["label"]]
        return np.concatenate([np.subtract(one["high"], one["low"]) for one in simulated])

    _, first, *_, last = figures.FIGURES[name].frames()
    assert np.median(bars(last) / bars(first)) == pytest.approx(math.sqrt(first["progress"]), rel=0.2)


@every_figure
def test_a_click_sets_controls_that_exist(figure):
    picks = [panel["picks"] for panel in next(figure.frames())["panels"] if panel["picks"]]
    expected = {
        "eight_points": [{"x": "p"}],
        "power_law_split": [{"x": "total"}],
        "phase_diagram": [{"x": "alpha_total", "y": "noise_var"}],
        "scaling_prefactors": [{"x": "weight_decay"}],
        "method_map": [{"x": "alpha_total", "y": "weight_decay"}],
        "approximation_map": [{"y": "weight_decay"}],
        "decay_phase_diagram": [{"x": "weight_decay", "y": "alpha_total"}],
    }
    assert picks == expected.get(figure.name, [])
    assert all(name in figure.defaults for pick in picks for name in pick.values())
