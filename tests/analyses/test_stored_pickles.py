"""Stored and exported models must load in later releases, where private modules may have moved."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.registry import BUILT_IN, SUPERVISED, find_analysis

PAIRS = {"user": "user", "item": "item"}
OPTIONS = {
    SUPERVISED: [{"target": "c", "model": "c45"}],
    "clusters": [{"k": 2}, {"k": 2, "model": "k-means"}, {"model": "dbscan"}],
    "components": [{"encode": "onehot"}],
    "anomalies": [{}, {"model": "local-outlier-factor"}],
    "forecast": [{"target": "b", "model": "ridge", "horizon": 3}],
    "rules": [{"basket": "user", "item": "item"}],
    "recommend": [PAIRS | {"model": model} for model in find_analysis("recommend").models],
}


def test_every_analysis_is_checked():
    assert set(OPTIONS) == set(BUILT_IN)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "options"), [(name, own) for name, each in OPTIONS.items() for own in each]
)
def test_pickles_name_only_our_estimators(name, options, tmp_path):
    random = np.random.RandomState(0)
    frame = pd.DataFrame(random.randn(200, 2), columns=["a", "b"]).assign(
        c=random.choice(["p", "q", "r"], 200),
        day=pd.date_range("2024", periods=200),
        user=random.randint(40, size=200).astype(str),
        item=random.choice(list("abcdefghijklmno"), 200),
    )
    frame.loc[3, "a"] = None
    function = getattr(foldwise, "train" if name == SUPERVISED else name)
    run = function(frame, jobs=1, derive={"d": "a + 1"}, **options)
    paths = [path for path in Path(os.environ["FOLDWISE_HOME"]).rglob("*") if run.id in str(path)]
    assert paths
    if find_analysis(name).exports_model:
        paths.append(run.export("model", tmp_path / "model.joblib"))
    # Every pickle begins with this opcode, whatever its file is called.
    contents = (path.read_bytes() for path in paths if path.is_file())
    pickles = b" ".join(content for content in contents if content.startswith(b"\x80"))
    assert re.findall(rb"foldwise\.(?!engine\.estimators\b)[\w.]+", pickles) == []
