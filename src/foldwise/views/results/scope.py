"""Which rows and dates a run's scores rest on, and which baseline they stand beside."""

from foldwise.charts.numbers import count, score
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result
from foldwise.views.blocks import Grid, Line


def scope_notes(result: Result) -> list[Line]:
    """Return what must be known to read the scores. For most runs that is nothing."""
    lines = []
    if scores := (result.test.all_rows if result.test else result.all_rows):
        kept = result.test.scores if result.test else result.cv
        both = (score(each.get(result.metric)) for each in (scores, kept.metrics))
        text = "{} is {} on all rows, and {} on those that --where keeps."
        lines.append(Line(text.format(METRICS[result.metric].label, *both), "warning"))
    if result.not_fitted:
        rows = f"{count(result.not_fitted)} of {count(result.rows.train, 'training row')}"
        lines.append(Line(f"--fit-where: {rows} are scored but never fitted.", "muted"))
    if result.split.time:
        lines.append(Line(f"The baseline is {result.baseline_rule.name(result.task)}.", "muted"))
    return lines


def period_grid(result: Result, metric: str) -> list[Grid]:
    """Return each fold's dates beside its scores, if rows are split by time."""
    folds = zip(result.periods, result.cv.folds, result.baseline.folds, strict=False)
    rows = [
        (period.fitted[1], *period.scored, score(own.get(metric)), score(naive.get(metric)))
        for period, own, naive in folds
    ]
    header = ("fitted up to", "scored from", "to", METRICS[metric].label, "baseline")
    title = f"Folds by {result.split.time}"
    return [Grid(header, rows, title, text_columns=(0, 1, 2))] if rows else []
