"""Notes on the rows, dates and baseline behind a run's scores."""

from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result
from foldwise.text.numbers import count, score
from foldwise.views.blocks import Grid, Line
from foldwise.views.summary import UNFITTED


def baseline_note(result: Result) -> Line | None:
    """Return the baseline's name, unless it is the usual one."""
    rule = result.baseline_rule
    return None if rule.is_usual else Line(f"The baseline is {rule.name(result.task)}.", "muted")


def trimming_notes(result: Result) -> list[Line]:
    """Return what --where, --fit-where and --self-train mean for the scores."""
    lines = []
    if scores := (result.test.all_rows if result.test else result.all_rows):
        kept = result.test.scores if result.test else result.cv
        both = (score(each.get(result.metric)) for each in (scores, kept.metrics))
        text = "{} is {} on all rows, and {} on those that --where keeps."
        lines.append(Line(text.format(METRICS[result.metric].label, *both), "warning"))
    if result.not_fitted:
        rows = f"{count(result.not_fitted)} of {count(result.rows.train, 'training row')}"
        lines.append(Line(f"--fit-where: {rows} are scored but never fitted.", "muted"))
    if own := result.self_training:
        text = (
            f"Self-trained with {count(own.unlabelled, 'unlabelled row')}: "
            f"{METRICS[result.metric].label} is {score(own.score)} on labelled rows, "
            f"and {score(own.plain)} without self-training."
        )
        lines.append(Line(text, "info"))
    return lines


def row_account(result: Result) -> list[tuple[str, str]]:
    """Return the number of training, test and left-out rows, each with its label."""
    rows, unfitted = result.rows, result.not_fitted
    uses = {"training": rows.train - unfitted}
    uses |= {UNFITTED: unfitted} if unfitted else {}
    uses |= {"test": rows.test} | {f"left out: {why}": n for why, n in rows.reasons.items()}
    return [(use, count(number)) for use, number in uses.items()]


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
