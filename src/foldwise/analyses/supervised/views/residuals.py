"""A regression's errors as charts."""

import numpy as np

from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.analyses.supervised.views.held_rows import held_rows
from foldwise.charts.chart import Axis, Histogram, Plot, Series
from foldwise.engine.explanations.residuals import Residuals, is_regression, residuals
from foldwise.engine.result import Result
from foldwise.errors import InputError
from foldwise.text.numbers import count, number
from foldwise.views.blocks import Beside, Line, View
from foldwise.views.links import Link, Rows
from foldwise.views.result_view import RunContext, result_view


def predicted_plot(run: RunContext[Result]) -> Plot:
    """Return the held-out predictions against the actual values."""
    found = run.explain(residuals)
    ends = (min(found.actual), max(found.actual))
    series = (
        Series(ends, ends, style="guide"),
        Series(found.actual, found.predicted, "", "points"),
    )
    axes = Axis(f"actual {run.result.target[0]}"), Axis("predicted")
    return Plot(f"Predicted, {held_out_words(run)}", series, *axes)


def residual_plot(run: RunContext[Result], *, small: bool = False) -> Plot:
    """Return the held-out residuals against the predictions; if `small`, with a title only."""
    found = run.explain(residuals)
    series = (
        Series((min(found.predicted), max(found.predicted)), (0, 0), style="guide"),
        Series(found.predicted, found.residual, style="points"),
        Series(found.trend_predicted, found.trend_residual, "" if small else "mean", colour=1),
    )
    if small:
        return Plot("Residuals by prediction", series)
    axes = Axis(f"predicted {run.result.target[0]}"), Axis("actual - predicted")
    return Plot(f"Residuals, {held_out_words(run)}", series, *axes)


@result_view(
    "residuals",
    "Residuals",
    Group.RESIDUALS,
    applies=is_regression,
    help="A residual is the actual value minus the prediction. Each point is a row, and the line "
    "follows their mean. Good is a level band of even width around zero. A bend means that the "
    "model misses a curve: try polynomial terms, a transform or a tree model. A funnel means that "
    "errors grow with the prediction: try a log transform of the target.",
)
def residuals_view(run: RunContext[Result]) -> View:
    return View("Residuals", (residual_plot(run), *_thinning_note(run.explain(residuals))))


@result_view(
    "predicted",
    "Predicted",
    Group.RESIDUALS,
    order=1,
    applies=is_regression,
    help="Each point is a row that the model had not seen: its actual value across, and the "
    "prediction up. A perfect model puts every point on the diagonal. A cloud that is flatter "
    "than the diagonal means that the model plays safe and pulls its predictions towards the "
    "mean.",
)
def predicted(run: RunContext[Result]) -> View:
    note = _thinning_note(run.explain(residuals))
    return View("Predicted against actual", (predicted_plot(run), *note))


@result_view(
    "qq",
    "Q-Q",
    Group.RESIDUALS,
    order=3,
    applies=is_regression,
    help="The sorted residuals, in standard deviations, against where a normal distribution would "
    "put them. Points along the line mean normal errors, which the p-values and intervals of a "
    "linear model assume on small tables. Ends that swing away from the line mean more large "
    "errors than a normal distribution has; a bow means that they lean to one side.",
)
def qq(run: RunContext[Result]) -> View:
    found = run.explain(residuals)
    if not found.quantiles:
        raise InputError("The residuals are all equal, so they have no shape to show.", "view")
    ends = (found.normal_quantiles[0], found.normal_quantiles[-1])
    series = (
        Series(ends, ends, style="guide"),
        Series(found.normal_quantiles, found.quantiles, style="points"),
    )
    axes = Axis("normal quantile"), Axis("residual, in sd")
    plot = Plot(f"Normal Q-Q, {held_out_words(run)}", series, *axes)
    shape = Histogram("Residuals", found.edges, [found.counts], x=Axis("actual - predicted"))

    def its_rows(at: int) -> Rows:
        low, high = found.edges[at : at + 2]
        inner = found.edges[1:-1]
        return held_rows(
            run,
            f"Residuals from {number(low)} to {number(high)}",
            lambda held, _: np.digitize(held.actual - held.predicted, inner) == at,
        )

    return View("Normal Q-Q plot", (Beside(((plot,), (shape,))),), (Link(shape, its_rows),))


def _thinning_note(found: Residuals) -> list[Line]:
    if len(found.actual) == found.count:
        return []
    shown = f"{count(len(found.actual))} of {count(found.count, 'prediction')}"
    return [Line(f"A sample of {shown}, with the worst errors.", "muted")]
