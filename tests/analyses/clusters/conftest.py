import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

import foldwise


@pytest.fixture
def cluster():
    """Return a function that clusters a table or a matrix in this process."""

    def run(data, **options):
        frame = pd.DataFrame(data).add_prefix("x") if isinstance(data, np.ndarray) else data
        return foldwise.clusters(frame, jobs=1, **options)

    return run


@pytest.fixture
def blobs():
    """Three clusters of 70, 50 and 30 rows, and each row's true one."""
    centres = [[0, 0, 0], [9, 0, 5], [0, 9, 9]]
    X, truth = make_blobs([70, 50, 30], centers=centres, random_state=0)
    return pd.DataFrame(X, columns=["a", "b", "c"]), truth


@pytest.fixture
def mixed(blobs):
    """The same rows, with two categories that mostly follow the clusters, and missing values."""
    (frame, truth), random = blobs, np.random.RandomState(0)
    for name in ("colour", "shape"):
        codes = np.where(random.rand(len(truth)) < 0.85, truth, random.randint(3, size=len(truth)))
        frame = frame.assign(**{name: np.array(["p", "q", "r"])[codes]})
    frame.loc[3, "a"] = frame.loc[5, "shape"] = None
    return frame
