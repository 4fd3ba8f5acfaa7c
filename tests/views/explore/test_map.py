import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.profiling.profile import profile
from foldwise.views.explore.map import map_page
from foldwise.views.explore.pages import Choices


def first_plot(found):
    page = map_page(found, Choices())
    return page.entries[page.start].draw().blocks[0]


def test_the_map_is_scikit_learns_pca_coloured_by_class():
    table = read_table("iris")
    plot = first_plot(profile(table))
    assert [series.label for series in plot.series] == ["setosa", "versicolor", "virginica"]
    expected = PCA(2).fit_transform(StandardScaler().fit_transform(table.frame.iloc[:, :4]))
    points = np.vstack([np.column_stack([series.x, series.y]) for series in plot.series])
    np.testing.assert_allclose(points, expected, atol=1e-9)
    assert plot.x.label == "component 1 (73%)"


def test_the_map_leaves_out_the_target_and_the_test_set():
    found = profile(read_table("diabetes"), make_spec({"target": "progression"}))
    plot = first_plot(found)
    assert sum(len(series.x) for series in plot.series) == len(found.problem.train) < 442
    assert plot.title.endswith("10 columns")
