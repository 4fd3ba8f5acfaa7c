"""How often the guesses are raised, on seeded tables whose structure is known."""

import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.setup.fair_split.guess import Structure, find_structure
from foldwise.engine.spec import Spec, Task
from foldwise.engine.stats.copies import find_copies

TASKS = (Task.REGRESSION, Task.BINARY, Task.MULTICLASS, Task.MULTILABEL)
RUNS = [8, pytest.param(100, marks=pytest.mark.sweep)]


def as_task(signal, task, random):
    if task is Task.REGRESSION:
        return np.exp(signal)
    if task is Task.MULTILABEL:
        return np.column_stack([signal > np.median(signal), random.random(len(signal)) < 0.2]) * 1
    cuts = [0.5] if task is Task.BINARY else [0.3, 0.6]
    return np.digitize(signal, np.quantile(signal, cuts))


def structures(make, runs):
    """Return what is found in so many tables, which take the tasks in turn and are shuffled."""
    found = []
    for seed in range(runs):
        random, task = np.random.default_rng(seed), TASKS[seed % len(TASKS)]
        columns, signal = make(random)
        order = random.permutation(len(signal))
        frame = pd.DataFrame({**columns, "x": random.normal(size=len(signal))}).iloc[order]
        table, y = read_table(frame.reset_index(drop=True)), as_task(signal, task, random)[order]
        rows, copies = np.arange(len(y)), find_copies(table)
        found.append(find_structure(table, Spec(target=("y",)), task, y, rows, copies))
    return found


def subjects(name, count, size, spell=None, effect=1.0):
    def make(random):
        sizes = np.full(count, size) if size else 1 + random.poisson(3, count)
        own = np.repeat(np.arange(count), sizes)
        keys = random.choice(90_000, count, replace=False)[own] + 10_000
        signal = effect * random.normal(size=count)[own] + 0.6 * random.normal(size=len(own))
        return {name: [spell.format(key) for key in keys] if spell else keys}, signal

    return make


def few_subjects_with_traits(random):
    own = random.integers(30, size=600)
    traits = random.normal(size=(4, 30))[:, own] + 0.2 * random.normal(size=(4, 600))
    return {"v": own, **dict(zip("abc", traits[1:], strict=True))}, traits[0]


def days(count):
    return pd.date_range("2020-01-01", periods=count).to_numpy()


def walk(random):
    return {"when": days(200)}, random.normal(size=200).cumsum()


def slow_drift(random):
    return {"when": days(2000)}, np.linspace(0, 1.5, 2000) + random.normal(size=2000)


def panel(name, count, step, trend=0):
    def make(random):
        own = np.repeat(np.arange(count), 30)
        steps = random.normal(size=(count, 30))
        moves = steps.cumsum(axis=1) if step else steps
        signal = (6 * random.normal(size=(count, 1)) + moves + trend * np.arange(30)).ravel()
        return {name: [f"s{key}" for key in own], "when": np.tile(days(30), count)}, signal

    return make


def idle_dates(random):
    return {"when": random.choice(days(150), 400)}, random.normal(size=400)


def visits_close_in_time(random):
    own = np.repeat(np.arange(100), 3)
    return {"patient": own, "when": days(300)}, random.normal(size=100)[own]


def rounded_measurement(random):
    value = random.integers(100, 300, 600)
    return {"v": value}, np.sin(value / 30) + 0.3 * random.normal(size=600)


def category(name, levels):
    def make(random):
        own = random.integers(levels, size=900)
        signal = random.normal(size=levels)[own] + random.normal(size=900)
        return {name: [f"level {key}" for key in own]}, signal

    return make


def summary(found):
    return (found.subjects and found.subjects.column, found.time)


@pytest.mark.parametrize("runs", RUNS)
@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (subjects("patient_id", 150, 2), ("patient_id", None)),
        (subjects("Subject", 18, 10, "S{}"), ("Subject", None)),
        (subjects("v", 150, 2), ("v", None)),
        (subjects("v", 200, None), ("v", None)),
        (subjects("v", 100, None, "x{:x}"), ("v", None)),
        (few_subjects_with_traits, ("v", None)),
        (walk, (None, "when")),
        (slow_drift, (None, "when")),
        (panel("userid", 40, step=True, trend=0.5), ("userid", "when")),
        (panel("userid", 40, step=True), ("userid", None)),
        (panel("store_id", 40, step=True), (None, "when")),
        (panel("userid", 40, step=False), ("userid", None)),
        (visits_close_in_time, ("patient", None)),
    ],
)
def test_structure_is_found_in_nearly_every_table(make, expected, runs):
    misses = sum(summary(found) != expected for found in structures(make, runs))
    assert misses <= max(1, 0.05 * runs)


@pytest.mark.parametrize("runs", RUNS)
@pytest.mark.parametrize(
    "make",
    [
        subjects("patient_id", 150, 2, effect=0),
        subjects("v", 30, 10, "S{}", effect=0),
        idle_dates,
        rounded_measurement,
        category("v", 25),
        category("Neighborhood", 120),
    ],
)
def test_noise_categories_and_measurements_seldom_change_the_split(make, runs):
    assert sum(found != Structure() for found in structures(make, runs)) <= max(1, 0.03 * runs)


def test_each_of_a_few_series_may_follow_itself_far_from_the_others():
    def make(random):
        columns, signal = panel("region", 4, step=True)(random)
        return columns, signal / 100 + np.repeat(np.arange(4), 30)

    assert summary(structures(make, 1)[0]) == (None, "when")


def test_a_rare_class_that_meets_itself_once_is_chance():
    table = read_table(pd.DataFrame({"patient_id": np.arange(200) // 2, "x": np.arange(200) / 7}))
    y = np.isin(np.arange(200), (0, 1, 20, 40, 60, 80, 100, 120)) * 1
    found = find_structure(table, Spec(), Task.BINARY, y, np.arange(200), find_copies(table))
    assert found == Structure()
