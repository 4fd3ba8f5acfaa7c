"""Permutation importance."""

from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.analyses.supervised.views.features import view_of_feature
from foldwise.charts.chart import Bars
from foldwise.engine.explanations.importance import importance
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result
from foldwise.text.numbers import aligned, count
from foldwise.views.blocks import Line, View
from foldwise.views.lists import first_bars
from foldwise.views.result_view import RunContext, result_view

MOST_BARS = 40


@result_view(
    "importance",
    "Importance",
    Group.FEATURES,
    order=4,
    help="One column at a time is shuffled among rows that the model was not fitted on. The bar is "
    "how much worse the score gets, with its spread over the shuffles. A long bar is a column that "
    "the model leans on; near zero or below, it could do without. Columns that say the same thing "
    "cover for each other, so each may look idle. One towering bar can be a leak.",
)
def importance_view(run: RunContext[Result]) -> View:
    found, metric = run.explain(importance), METRICS[run.result.metric]
    shown = found.features
    figures = aligned([figure for one in shown for figure in (one.value, one.spread)], 3)
    notes = [
        value if one.spread is None else f"{value} ±{spread}"
        for one, value, spread in zip(shown, figures[::2], figures[1::2], strict=True)
    ]
    change = "Fall" if metric.higher_is_better else "Rise"
    title = f"{change} in {metric.label} when shuffled, {held_out_words(run)}"
    bars = Bars(title, [one.feature for one in shown], [one.value for one in shown], notes)
    note = f"From {count(found.repeats, 'shuffle')} of {count(found.rows, 'held-out row')}."
    if found.skipped:
        note += f" The {found.skipped:,} columns that seem to matter least were not shuffled."
    blocks, links = first_bars(
        bars, MOST_BARS, lambda at: view_of_feature(run.result, bars.labels[at])
    )
    return View("Permutation importance", (*blocks, Line(note, "muted")), links)
