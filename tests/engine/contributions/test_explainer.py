from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd
import pytest

from foldwise.engine.contributions.explainer import Explainer
from foldwise.engine.fitting.pipelines import averaged, fit
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.spec import Task
from foldwise.engine.units import Candidate


@pytest.fixture
def explained(problem_for):
    def explained(frame, model, params=None, target="y", **options):
        problem = problem_for(frame, target=target, model=model, **options)
        pipeline = fit(problem, Candidate(model, params or {}), problem.train)
        explainer = Explainer(problem, pipeline, problem.train)
        return problem, pipeline, explainer, problem.X.iloc[problem.test[:2]]

    return explained


def output_of(problem, pipeline, position):
    if problem.task is Task.REGRESSION:
        return pipeline.predict
    if problem.task is Task.MULTILABEL:
        return lambda X: pipeline.predict_proba(X)[:, position]
    at = list(pipeline.classes_).index(problem.target.labels[position])
    return lambda X: pipeline.predict_proba(X)[:, at]


def by_definition(predict, row, background):
    """Shapley's formula, written out, on whole rows of the table."""
    names = list(background.columns)
    subsets = [s for size in range(len(names) + 1) for s in combinations(names, size)]
    copies = row.iloc[np.zeros(len(background), dtype=int)].set_axis(background.index)
    mixed = pd.concat([background.assign(**{n: copies[n] for n in s}) for s in subsets])
    means = predict(mixed).reshape(len(subsets), -1).mean(axis=1)
    worth = dict(zip(map(frozenset, subsets), means, strict=True))
    return [
        sum(
            factorial(len(s)) * factorial(len(names) - len(s) - 1) * (worth[s | {n}] - worth[s])
            for s in worth
            if n not in s
        )
        / factorial(len(names))
        for n in names
    ]


def wide(rows=300, columns=12):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    signal = 2 * frame.x0 - frame.x1 + frame.x2 * frame.x3 + random.normal(size=rows) / 2
    return frame.assign(y=signal)


FEW = {"n_estimators": 5}


@pytest.mark.parametrize(
    ("task", "model", "params", "options"),
    [
        ("binary", "logistic", {}, {}),
        ("binary", "logistic", {}, {"positive": "ant", "resample": "smote"}),
        ("multiclass", "logistic", {}, {"encode": "target", "select": 4}),
        ("binary", "logistic", {}, {"calibrate": True, "class_weight": True}),
        ("multilabel", "logistic", {}, {"target": ["y", "z"]}),
        ("regression", "linear", {}, {"target_transform": "log"}),
        ("regression", "ridge", {}, {"target_transform": "yeo-johnson"}),
        ("regression", "ridge", {}, {"poly": 2}),
        ("regression", "ridge", {}, {"pca": 3}),
        ("regression", "ridge", {}, {"impute": "knn"}),
        ("regression", "tree", {}, {"missing_indicator": True}),
        ("multiclass", "random-forest", FEW, {}),
        ("binary", "extra-trees", FEW, {"positive": "ant"}),
        ("binary", "gradient-boosting", {"max_iter": 10}, {}),
    ],
)
def test_contributions_follow_shapleys_formula(explained, mixed, task, model, params, options):
    problem, pipeline, explainer, rows = explained(mixed(task), model, params, **options)
    found = explainer.explain(rows)
    predict = output_of(problem, pipeline, found.output[1])
    expected = by_definition(predict, rows.iloc[[1]], explainer.background)
    assert found.exact
    assert found.values[1] == pytest.approx(expected, abs=1e-6)
    assert found.base[1] == pytest.approx(predict(explainer.background).mean())
    assert found.prediction[1] == pytest.approx(predict(rows)[1])


@pytest.mark.parametrize("model", ["logistic", "knn"])
def test_text_and_dates_each_get_one_contribution(explained, model):
    random = np.random.default_rng(0)
    words = random.choice(["good", "bad", "fine", "late", "cheap", "broken", "new"], (120, 6))
    frame = pd.DataFrame(
        {
            "review": [" ".join(row) for row in words],
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 120), "D"),
            "size": random.normal(size=120),
            "y": np.where((words == "good").sum(axis=1) + random.normal(size=120) > 1, "a", "b"),
        }
    )
    options = {"kind": {"review": "text"}, "shuffle": True}
    problem, pipeline, explainer, rows = explained(frame, model, **options)
    assert problem.features == ("review", "sold", "size")
    predict = output_of(problem, pipeline, problem.positive)
    expected = by_definition(predict, rows.iloc[[0]], explainer.background)
    assert explainer.explain(rows).values[0] == pytest.approx(expected, abs=1e-9)


def test_a_linear_contribution_is_the_slope_times_the_distance_from_the_mean(explained):
    problem, _, explainer, rows = explained(wide(), "linear")
    X, y = problem.X.iloc[problem.train].to_numpy(), problem.y[problem.train]
    slopes = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), y)[0][:-1]
    found = explainer.explain(rows)
    assert found.values == pytest.approx(slopes * (rows.to_numpy() - X.mean(axis=0)))
    assert found.base == pytest.approx(y.mean())


def test_a_prediction_below_zero_stops_there_and_keeps_its_proportions(explained):
    frame = wide(columns=4).assign(y=lambda f: 20 + 2 * f.x0 + f.x1)
    problem, _, explainer, rows = explained(frame, "linear", features=["x0", "x1"])
    found = explainer.explain(rows.assign(x0=-50.0, x1=-50.0))
    assert found.prediction[0] == 0
    assert found.values[0].sum() == pytest.approx(-problem.y[problem.train].mean())
    assert found.values[0, 0] / found.values[0, 1] == pytest.approx(2, rel=0.02)


def test_sampled_values_are_repeatable_close_and_independent_of_other_rows(explained):
    _, pipeline, explainer, rows = explained(wide(columns=9), "gradient-boosting", {"max_iter": 20})
    found = explainer.explain(rows)
    expected = by_definition(pipeline.predict, rows.iloc[[1]], explainer.background)
    assert not found.exact
    assert found.values[1] == pytest.approx(expected, abs=0.02)
    assert explainer.explain(rows.iloc[[1]]).values[0] == pytest.approx(found.values[1])


def test_few_samples_are_still_exact_for_separate_effects(explained):
    problem, pipeline, explainer, _ = explained(wide(), "ridge", pca=5)
    many = pd.concat([problem.X] * 10)
    found = explainer.explain(many)
    unit = pd.DataFrame(np.vstack([np.zeros(12), np.eye(12)]), columns=many.columns)
    slopes = pipeline.predict(unit)[1:] - pipeline.predict(unit)[0]
    assert found.coarse
    assert found.values == pytest.approx(slopes * (many - explainer.background.mean()).to_numpy())


def test_a_blend_is_explained_through_its_members(problem_for, mixed):
    problem = problem_for(mixed("binary"), target="y", model="auto")
    members = [(Candidate("logistic"), 0.7), (Candidate("lightgbm", FEW), 0.3)]
    blend = averaged(problem, [(fit(problem, one, problem.train), w) for one, w in members])
    explainer, row = Explainer(problem, blend, problem.train), problem.X.iloc[problem.test[:1]]
    predict, found = output_of(problem, blend, problem.positive), explainer.explain(row)
    assert found.prediction == pytest.approx(predict(row))
    expected = by_definition(predict, row, explainer.background)
    assert found.values[0] == pytest.approx(expected, abs=0.03)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("model", "task"), [(name, task) for name, entry in MODELS.items() for task in entry.tasks]
)
def test_every_model_is_explained_and_adds_up(explained, mixed, model, task):
    if MODELS[model].extra:
        pytest.importorskip(MODELS[model].library)
    target = ["y", "z"] if task is Task.MULTILABEL else "y"
    frame = mixed(task.value, rows=60).drop(columns="0")
    order = {"order": ["ant", "bee", "cat"]} if model.startswith("ordinal") else {}
    if order and task is Task.BINARY:
        order = {}
    problem, pipeline, explainer, rows = explained(frame, model, target=target, **order)
    found = explainer.explain(rows)
    predict = output_of(problem, pipeline, found.output[0])
    assert found.base[0] + found.values[0].sum() == pytest.approx(predict(rows)[0], abs=1e-6)
    spread = float(np.ptp(predict(explainer.background)))
    assert found.base[0] == pytest.approx(predict(explainer.background).mean(), abs=spread / 20)
