import pytest
from hypothesis import strategies as st

from foldwise.charts import chart as c
from foldwise.charts.look import Look
from foldwise.charts.palette import PALETTES

ODD = [
    "",
    " ",
    "a[/]",
    "w [kg]",
    "\x1b[2J",
    "e\u0301\u0301",
    "体重体重",
    "$a^$",
    "_x",
    "<b>&",
    "x" * 90,
]
texts = st.sampled_from(ODD) | st.text(max_size=12)
values = st.floats() | st.floats(-2, 2) | st.sampled_from([0.0, 1.0, 1e300, -1e300, 5e-324, None])
numbers = values.filter(lambda value: value is not None)
axes = st.builds(
    c.Axis,
    label=texts,
    limits=st.none() | st.just((0.0, 1.0)) | st.tuples(numbers, numbers),
    log=st.booleans(),
    ticks=st.just(()) | st.lists(st.tuples(numbers, texts), max_size=4).map(tuple),
    whole=st.booleans(),
    dates=st.booleans(),
)


def several(strategy, most=4):
    return st.lists(strategy, max_size=most).map(tuple)


@st.composite
def series(draw):
    pairs = draw(several(st.tuples(values, values), 8))
    style = draw(st.sampled_from(["line", "points", "guide", "marker"]))
    x, y = ([pair[side] for pair in pairs] for side in (0, 1))
    return c.Series(x, y, draw(texts), style, draw(st.integers(0, 70)))


@st.composite
def any_chart(draw):
    title, labels = draw(texts), draw(several(texts))

    def each(strategy):
        return [draw(strategy) for _ in labels]

    def grid(strategy):
        return [each(strategy) for _ in labels]

    def box(label):
        return c.Box(label, *sorted(draw(numbers) for _ in range(5)), draw(several(numbers)))

    def band():
        return c.Band(each(values), each(values), each(values), draw(texts))

    rules = draw(several(st.builds(c.Rule, numbers, texts), 2))
    index = st.integers(0, 4)
    scale = st.sampled_from(["counts", "shares", "correlation", "scores", "errors"])
    makers = [
        lambda: c.Plot(title, draw(several(series())), draw(axes), draw(axes), (band(),), rules),
        lambda: c.Bars(title, labels, each(values), each(texts) if draw(st.booleans()) else ()),
        lambda: c.Histogram(
            title,
            sorted([*each(numbers), draw(numbers)]),
            grid(values),
            labels,
            draw(axes),
            tuple(map(box, labels[: draw(st.integers(0, 3))])),
            draw(st.booleans()),
            rules,
            draw(st.none() | index),
        ),
        lambda: c.Boxes(title, tuple(map(box, labels))),
        lambda: c.Dots(title, labels, grid(values)),
        lambda: c.Matrix(
            title,
            labels,
            labels,
            grid(values),
            draw(scale),
            draw(texts),
            (draw(index), draw(index)),
        ),
        lambda: c.Regions(
            title, grid(st.integers(0, 3)), labels, draw(axes), draw(axes), draw(several(series()))
        ),
    ]
    return makers[draw(st.sampled_from([0, 0, 0, *range(len(makers))]))]()


@pytest.fixture(scope="session")
def charts():
    """A strategy for charts of every type, full of missing, huge and oddly named things."""
    return any_chart()


@pytest.fixture(scope="session")
def looks():
    """A strategy for every look."""
    colours = st.sampled_from(["full", "basic", "none"])
    return st.builds(
        Look,
        theme=st.sampled_from(list(PALETTES)),
        colours=colours,
        blends=st.booleans(),
        ascii=st.booleans(),
    )
