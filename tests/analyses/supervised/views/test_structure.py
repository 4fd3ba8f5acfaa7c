import numpy as np
import pandas as pd
import pytest

import foldwise

QUICK = {"target": "y", "folds": 2, "jobs": 1, "shuffle": True}


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    a, b, c = random.uniform(-20, 80, (3, 200)).round(1)
    y = np.maximum(a - 30, 0) * (1 + (b + 20) / 50) + random.normal(size=200)
    return pd.DataFrame({"a": a, "b": b, "c": c, "kind": np.where(c > 30, "p", "q"), "y": y})


def test_the_hinge_equation_gives_the_predictions(frame):
    options = {"features": "a,b", "params": {"max_degree": 2}, "scale": "standard"}
    run = foldwise.train(frame, model="mars", **options, **QUICK)
    lines = [line.strip() for line in run.view("hinges").splitlines()]
    equation = " ".join(line for line in lines if line.startswith(("y =", "+", "-")))
    code = (
        equation.removeprefix("y = ").replace("×", "*").replace(",", "").replace("max(0", "max(0,")
    )
    worked = eval(code, {"max": np.maximum, "a": frame.a, "b": frame.b})
    assert worked.to_numpy() == pytest.approx(run.pipeline.predict(frame), abs=0.01)


def test_the_network_hangs_a_feature_from_the_one_that_determines_it(frame):
    run = foldwise.train(
        frame.assign(y=frame.y > 5), model="bayes-net", features="a,b,c,kind", **QUICK
    )
    lines = run.view("network").splitlines()
    root = next(at for at, line in enumerate(lines) if line.endswith("kind"))
    assert any(" c · 0." in line and float(line.split()[-2]) > 0.6 for line in lines[root:])


@pytest.mark.parametrize("model", ["linear", "naive-bayes"])
def test_the_path_starts_with_the_feature_that_matters(frame, model):
    frame = frame if model == "linear" else frame.assign(y=frame.y > 5)
    run = foldwise.train(frame, model=model, features="c,b,a,kind", select_by="forward", **QUICK)
    assert f"1 add a {1 if model == 'linear' else 2}" in " ".join(run.view("selection").split())


@pytest.mark.parametrize("transform", [None, "sqrt"])
@pytest.mark.parametrize("model", ["bayesian-ridge", "sgd"])
def test_coefficients_of_a_standardised_target_are_in_its_own_units(frame, model, transform):
    frame = frame.assign(y=frame.y + 500)
    run = foldwise.train(frame, model=model, features="a,b", target_transform=transform, **QUICK)
    found = run.to_dict()
    worked = found["intercept"] + sum(
        t["value"] * frame[t["feature"]] for t in found["coefficients"]
    )
    assert worked.to_numpy() ** (2 if transform else 1) == pytest.approx(
        run.pipeline.predict(frame)
    )
