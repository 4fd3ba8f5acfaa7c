"""Views of scores on new rows: a summary, and the run's own views of held-out rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

from foldwise.analyses.supervised.monitoring.scores import ScoredModel, ScoreInterval, Scoring
from foldwise.analyses.supervised.views.classes import confusion_matrix, has_confusion
from foldwise.engine.explanations import Arguments, Context, Explanation
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result
from foldwise.errors import InputError, suggest
from foldwise.quiet import ignoring_warnings
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import MISSING, count, score
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.result_view import ResultView, RunContext, result_views

SUMMARY = "overview"
_OF_LABELS = ("confusion", "report", "residuals", "predicted", "qq", "by-category")
_OF_SCORES = ("roc", "precision-recall", "calibration", "gains", "threshold", "worst", "rows")
_OF_A_MODEL = ("importance",)
_FEW_CLASSES = 8


def views_of(scoring: Scoring) -> dict[str, ResultView]:
    """Return the views that these rows have, beside the summary."""
    first = scoring.models[0]
    names = {*_OF_LABELS, *(_OF_A_MODEL if first.run else ())}
    if first.predictions.probability is not None or not first.result.classes:
        names |= set(_OF_SCORES)
    return {n: v for n, v in result_views().items() if n in names and v.applies(first.result)}


def draw(scoring: Scoring, name: str = SUMMARY, choices: Mapping[str, str] | None = None) -> View:
    """Return the summary, or one view of each model in turn."""
    if name == SUMMARY:
        return summary(scoring)
    if name not in (views := views_of(scoring)):
        hint = suggest(name, [SUMMARY, *views])
        raise InputError(f'These rows have no view "{name}". {hint}', "view")
    blocks: list[Block] = []
    for one in scoring.models:
        drawn = views[name].draw(context_of(one, scoring.metric), choices)
        blocks += [Line(f"{one.name}: {one.original.model}")] * (len(scoring.models) > 1)
        blocks += drawn.blocks
    return View(drawn.title, tuple(blocks))


def context_of(one: ScoredModel, metric: str) -> RunContext[Result]:
    """Return a `RunContext` for a model's predictions. Its explanations are not stored."""
    result, computed = replace(one.result, metric=metric), {}
    context = Context(
        load_problem=lambda: one.problem,
        result=result,
        out_of_fold=one.predictions,
        test=one.predictions,
        load_pipeline=lambda: one.model,
    )

    def fetch(explanation: Explanation[Any], arguments: Arguments) -> Any:
        if (key := explanation.key(result, arguments)) not in computed:
            with ignoring_warnings():
                computed[key] = explanation.compute(context, **arguments)
        return computed[key]

    spec = replace(one.problem.spec, threshold=(one.run or one.problem).spec.threshold)
    # Only links read the stored run, and `draw` leaves those out.
    stored = cast(StoredRun, one.run)
    return RunContext(id=one.name, spec=spec, result=result, fetch=fetch, stored=stored)


def summary(scoring: Scoring) -> View:
    """Return the headline scores with their intervals, the alerts, and then every metric."""
    result = scoring.models[0].result
    subject = ", ".join(result.target) + (f" = {result.positive}" if result.positive else "")
    figures: list[Block] = [_metrics(scoring)]
    if (
        has_confusion(result)
        and len(result.classes or ()) <= _FEW_CLASSES
        and not scoring.models[1:]
    ):
        figures.append(confusion_matrix(context_of(scoring.models[0], scoring.metric)))
    blocks = (
        Line(f"{count(scoring.rows, 'row')} of {scoring.source} · {subject}", "muted"),
        *_standings(scoring),
        *_verdicts(scoring),
        *(Line(alert.message, alert.severity.value) for alert in scoring.alerts),
        *figures,
    )
    return View("Scores", blocks)


def _standings(scoring: Scoring) -> Iterator[Grid]:
    if not scoring.unfitted_rows:
        return
    stored = scoring.models[0].run is not None
    header = ("run", "model") if stored else ("",)
    rows = [
        (
            *((one.name, one.original.model) if stored else (one.name,)),
            *(score(standing.score), _span(standing.interval)),
            *([score(one.first_metrics.get(scoring.metric))] if stored else []),
        )
        for one, standing in zip(scoring.models, scoring.standings, strict=True)
    ]
    title = f"On the {count(scoring.unfitted_rows, 'row')} that no model was fitted to"
    yield Grid(
        (*header, METRICS[scoring.metric].label, "95% interval", *["originally"] * stored),
        rows,
        title if scoring.unfitted_rows < scoring.rows else "",
        text_columns=(*range(len(header)), len(header) + 1),
    )


def _verdicts(scoring: Scoring) -> Iterator[Line]:
    first, *others = scoring.models
    for one, standing in zip(others, scoring.standings[1:], strict=True):
        yield _comparison(scoring.metric, standing, one.name, first.name)
    grave = any(alert.severity != "info" for alert in scoring.alerts)
    if (
        not (others or grave)
        and scoring.standings[0].interval
        and first.original.model != "baseline"
    ):
        holds = ", and has not clearly dropped" if first.run else ""
        yield Line(f"Beats the baseline{holds}.", "good")


def _comparison(metric: str, standing: ScoreInterval, name: str, first: str) -> Line:
    if standing.difference is None or standing.difference_interval is None:
        why = "too few rows or groups are new to both"
        return Line(f"{name} cannot be compared fairly with {first}: {why}.", "warning")
    losses = [METRICS[metric].loss(end) for end in standing.difference_interval]
    sign = "+" if standing.difference > 0 else ""
    gap = (
        f"{sign}{score(standing.difference)}, paired interval {_span(standing.difference_interval)}"
    )
    if max(losses) < 0:
        return Line(f"{name} is better than {first}: {gap}.", "good")
    if min(losses) > 0:
        return Line(f"{name} is worse than {first}: {gap}.", "info")
    return Line(f"These rows cannot tell {name} from {first}: {gap}.", "info")


def _metrics(scoring: Scoring) -> Grid:
    first = scoring.models[0]
    columns = [(one.name, one.scores.scores.metrics) for one in scoring.models]
    columns.append(("baseline", first.scores.baseline.metrics))
    if first.run and not scoring.models[1:]:
        columns = [("now", columns[0][1]), columns[1], ("originally", first.first_metrics)]
    names = [name for name, value in columns[0][1].items() if value is not None]
    rows = [(METRICS[name].label, *(score(own.get(name)) for _, own in columns)) for name in names]
    title = "On all rows" if scoring.unfitted_rows < scoring.rows else ""
    marked = tuple(at for at, name in enumerate(names) if name == scoring.metric)
    return Grid(("", *(name for name, _ in columns)), rows, title, marked=marked)


def _span(interval: tuple[float, float] | None) -> str:
    return " to ".join(map(score, interval)) if interval else MISSING
