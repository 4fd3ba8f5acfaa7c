import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from foldwise.datasets.read import read_table
from foldwise.engine.profiling.relations import Groups, TargetSummary, rank_columns
from foldwise.engine.profiling.significance import corrected_p_values


@pytest.mark.parametrize("classes", [True, False])
def test_p_values_are_scipy_s_with_holm_s_correction(classes):
    random = np.random.default_rng(0)
    y = random.normal(size=200)
    frame = pd.DataFrame(
        {
            "weak": (y / 4 + random.normal(size=200)).round(1),
            "noise": random.normal(size=200),
            "kind": np.where(y / 4 + random.normal(size=200) > 0, "p", "q"),
        }
    )
    if classes:
        raw = {n: stats.kruskal(frame[n][y > 0], frame[n][y <= 0]) for n in ("weak", "noise")}
        raw["kind"] = stats.chi2_contingency(pd.crosstab(frame.kind, y > 0), correction=False)
    else:
        raw = {name: stats.spearmanr(frame[name], y) for name in ("weak", "noise")}
        raw["kind"] = stats.kruskal(y[frame.kind == "p"], y[frame.kind == "q"])
    target = [TargetSummary("y", Groups(("no", "yes"), (y > 0).astype(int)) if classes else y)]
    table, rows = read_table(frame), np.arange(200)
    strengths = rank_columns(table, list(frame), rows, target)
    expected = multipletests([raw[each.column].pvalue for each in strengths], method="holm")[1]
    assert corrected_p_values(table, strengths, rows, target) == pytest.approx(expected, rel=1e-4)
