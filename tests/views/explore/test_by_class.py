import numpy as np
import pytest

from foldwise.charts.chart import Histogram
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.profiling.profile import profile
from foldwise.views.blocks import charts_in
from foldwise.views.explore.by_class import multiples_view
from foldwise.views.explore.pairs import scatter_matrix


@pytest.fixture(scope="module")
def iris():
    return profile(read_table("iris"), make_spec({"target": "species"}))


def test_each_class_is_drawn_in_percent_of_its_own_rows(iris):
    train = iris.table.frame.iloc[iris.rows]
    charts = charts_in(multiples_view(iris))
    assert len(charts) == 4
    for chart in charts:
        by_class = train.groupby("species")[chart.x.label]
        for (_, values), shares in zip(by_class, chart.counts, strict=True):
            expected = np.histogram(values, chart.edges)[0] / len(values)
            assert shares == pytest.approx(100 * expected)


@pytest.mark.parametrize(("width", "across"), [(40, [1] * 4), (60, [2, 2]), (140, [2, 2])])
def test_the_charts_form_an_even_grid(iris, width, across):
    assert [len(row.stacks) for row in multiples_view(iris, width).blocks[1:]] == across


def test_the_scatter_matrix_has_the_histograms_on_its_diagonal(iris):
    names = ["sepal_length", "petal_length", "petal_width"]
    charts = charts_in(scatter_matrix(iris, names, diagonal=True))
    assert [chart.x.label for chart in charts] == names * 3
    assert [at for at, chart in enumerate(charts) if isinstance(chart, Histogram)] == [0, 4, 8]
