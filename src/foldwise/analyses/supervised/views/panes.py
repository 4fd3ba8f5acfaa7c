"""Panes of the overview that have no view of their own."""

from dataclasses import replace

from foldwise.analyses.supervised.views.features.importance import importance_view
from foldwise.analyses.supervised.views.folds import fold_dots
from foldwise.charts.chart import Bars
from foldwise.engine.explanations.features import features
from foldwise.engine.explanations.importance import importance
from foldwise.engine.result import Result
from foldwise.text.numbers import fixed
from foldwise.views.blocks import Block, charts_in
from foldwise.views.result_view import RunContext
from foldwise.views.runs import fold_lines

_MOST_BARS = 30


def what_matters(run: RunContext[Result], most: int = _MOST_BARS) -> tuple[Block, ...]:
    """Return the importances once they are computed, and until then the cheaper associations."""
    if run.stored.explanation(importance.name) is not None:
        bars = charts_in(importance_view.draw(run))[0]
        assert isinstance(bars, Bars)
        return (Bars(bars.title, bars.labels[:most], bars.values[:most], bars.notes[:most]),)
    strengths = dict(list(run.explain(features).strengths.items())[:most])
    notes = [fixed(value, 2) for value in strengths.values()]
    return (Bars("Association with the target", list(strengths), list(strengths.values()), notes),)


def by_fold(run: RunContext[Result]) -> tuple[Block, ...]:
    """Return the model's and the baseline's scores as lines, or as dots if there is one fold."""
    dots = fold_dots(run, run.result.metric)
    if len(dots.values[0]) < 2:
        return (dots,)
    return (
        replace(fold_lines(list(zip(dots.labels, dots.values, strict=True))), title=dots.title),
    )
