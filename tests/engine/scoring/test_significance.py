import numpy as np
import pytest
from scipy import stats

from foldwise.engine.scoring.significance import corrected_p

DIFFERENCES = [0.02, 0.01, 0.03, -0.005, 0.04]


def test_the_plain_t_statistic_is_shrunk_by_the_overlap_of_the_folds():
    t = stats.ttest_1samp(DIFFERENCES, 0).statistic / np.sqrt(1 + 5 / 4)
    assert corrected_p(DIFFERENCES, 1 / 4) == pytest.approx(2 * stats.t.sf(t, 4))


@pytest.mark.parametrize(("differences", "p"), [([0.1], None), ([0, 0], 1), ([0.1, 0.1], 0)])
def test_differences_without_a_spread(differences, p):
    assert corrected_p(differences, 1 / 4) == p
