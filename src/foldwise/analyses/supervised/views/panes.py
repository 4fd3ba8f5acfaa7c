"""Panes of the overview that have no view of their own."""

from foldwise.analyses.supervised.views.features.importance import importance_view
from foldwise.charts.chart import Bars
from foldwise.engine.explanations.features import features
from foldwise.engine.explanations.importance import importance
from foldwise.engine.result import Result
from foldwise.text.numbers import fixed
from foldwise.views.blocks import Block
from foldwise.views.result_view import RunContext

_MOST_BARS = 30


def what_matters(run: RunContext[Result]) -> tuple[Block, ...]:
    """Return the importances once they are computed, and until then the cheaper associations."""
    if run.stored.explanation(importance.name) is not None:
        return importance_view.draw(run).blocks[:1]
    strengths = dict(list(run.explain(features).strengths.items())[:_MOST_BARS])
    notes = [fixed(value, 2) for value in strengths.values()]
    return (Bars("Association with the target", list(strengths), list(strengths.values()), notes),)
