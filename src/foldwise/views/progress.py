"""A run that has no result: under way, or stopped."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from foldwise.charts.chart import Axis, Plot, Series
from foldwise.runs.store.state import (
    CandidateScore,
    Preview,
    Provisional,
    RunningFit,
    State,
    Status,
)
from foldwise.text.numbers import count, duration, percent, score
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.summary import spell_params

BAR_WIDTH = 30
MOST_FOLDS = 5


def with_target(source: str | None, target: str | None) -> str:
    """Return "source → target", or the source alone for a run with no target."""
    return " → ".join(filter(None, (source, target)))


def progress_line(state: State) -> str:
    """Return a bar, the fits done and the time left.

    >>> progress_line(State(status=Status.RUNNING, done=3, total=6, seconds_left=12.4))
    '███████████████░░░░░░░░░░░░░░░  50% · 3 of 6 fits · about 12 s left'
    """
    if state.status is Status.QUEUED:
        return "Queued: it starts as soon as the worker is free."
    if not state.total:
        return "Preparing the folds…"
    share = min(state.done / state.total, 1)
    bar = ("█" * int(share * BAR_WIDTH)).ljust(BAR_WIDTH, "░")
    parts = [f"{bar} {percent(share):>4}", f"{count(state.done)} of {count(state.total, 'fit')}"]
    if state.status.active and state.seconds_left is not None:
        parts.append(
            f"about {duration(max(round(state.seconds_left), 1))} left".replace(".0 s", " s")
        )
    return " · ".join(parts)


def fitting_line(state: State, *, on_folds: bool = True) -> str:
    """Return what has been fitting longest, or nothing. Only supervised fits are `on_folds`."""
    if not state.fitting:
        return ""
    first, *others = state.fitting
    return f"Fitting {_fit(first, on_folds)}" + (f", and {len(others)} more" if others else "")


def standings_view(
    state: State, label: str, fixed: Collection[str] = (), most: int | None = None
) -> View:
    """Return the fold scores so far of the metric called `label`, the best candidate on top.

    The `fixed` parameters are the same for all, so they are left out of the names.
    """
    standings = _standings(state, most)
    if not standings:
        return View("Training", ())
    folds = min(max(len(one.scores) for one in standings), MOST_FOLDS)
    mixed = len({one.candidate.model for one in standings}) > 1
    name = partial(_name, fixed=fixed, with_model=mixed)
    rows = []
    for one in standings:
        cells = [score(value) for value in one.scores[-folds:]]
        rows.append((name(one), score(one.mean), *cells, *[""] * (folds - len(cells))))
    title = f"{label} by fold, as the scores arrive"
    header = ("best so far, then the latest" if len(rows) > 1 else "", "mean", *[""] * folds)
    blocks: list[Block] = [Grid(header, rows, title, marked=(0,) if state.best else ())]
    failed = [one for one in standings if one.error]
    blocks += [Line(f"{name(one)}: {one.error}", "warning") for one in failed[-1:]]
    return View("Training", tuple(blocks))


def fold_plot(state: State, label: str, folds: int) -> Plot:
    """Return the best candidate's scores so far, on an axis with room for all its `folds`."""
    scores = zip(state.best.folds, state.best.scores, strict=False) if state.best else ()
    known = {fold + 1: value for fold, value in scores if value is not None}
    line = Series(list(known), list(known.values()))
    x = Axis("fold", (0.5, max([folds, *known]) + 0.5), whole=True)
    y = Axis(limits=_steady_limits(known.values()))
    return Plot(f"{label} by fold", (line, replace(line, style="points")), x, y)


def preview_plot(state: State, *, classes: bool) -> Plot:
    """Return the best candidate's ROC curve or predictions, on the folds that are done.

    Before the first fold the plot is empty, so that a fold changes little on the screen.
    """
    title = f"{'ROC' if classes else 'Predictions'} of the best, folds so far"
    return _plot(title, state.preview, classes=classes)


def provisional_words(found: Provisional) -> str:
    """Return words such as `provisional ROC AUC 0.812 (baseline 0.500)`."""
    return f"provisional {found.label} {score(found.score)} (baseline {score(found.baseline)})"


def provisional_line(found: Provisional) -> str:
    return f"{found.model} on a sample: {provisional_words(found)}"


def provisional_view(found: Provisional) -> View:
    """Return the provisional score beside its baseline."""
    title = f"Provisional, from {count(found.rows)} of {count(found.train_rows, 'training row')}"
    row = (found.label, score(found.score), score(found.baseline))
    return View("Training", (Grid(("", found.model, "baseline"), [row], title),))


def provisional_plots(found: Provisional) -> list[Plot]:
    """Return the sample's ROC curve or predictions, if it has any."""
    if found.preview is None:
        return []
    classes = found.preview.kind == "roc"
    title = f"Provisional {'ROC' if classes else 'predictions'}, until a fold is done"
    return [_plot(title, found.preview, classes=classes)]


def _plot(title: str, preview: Preview | None, *, classes: bool) -> Plot:
    x, y = (preview.x, preview.y) if preview else ((), ())
    if classes:
        unit = (0.0, 1.0)
        series = Series(unit, unit, style="guide"), Series(x, y)
        axes = Axis("false positive rate", unit), Axis("true positive rate", unit)
        return Plot(title, series, *axes)
    ends = (min(x), max(x)) if x else ()
    series = Series(ends, ends, style="guide"), Series(x, y, style="points")
    return Plot(title, series, Axis("actual"), Axis("predicted"))


def _steady_limits(scores: Collection[float]) -> tuple[float, float] | None:
    """Return wide, round limits, so that the axis seldom moves when another score arrives.

    >>> _steady_limits([0.83, 0.89]), _steady_limits([0.79, 0.86]), _steady_limits([31_500])
    ((0.75, 1.0), (0.75, 1.0), (25000.0, 50000.0))
    """
    if not (largest := max(map(abs, scores), default=0)) or not math.isfinite(largest):
        return None
    step = 10.0 ** math.ceil(math.log10(largest)) / 4
    while step > largest:
        step /= 5
    high = math.ceil(max(scores) / step) * step
    return min(math.floor(min(scores) / step) * step, high - step), high


def _standings(state: State, most: int | None) -> list[CandidateScore]:
    """Return the best candidate, and then the latest, up to `most` in all."""
    best = [state.best] if state.best else []
    others = [one for one in state.recent if not best or one.candidate != best[0].candidate]
    spare = len(others) if most is None else most - len(best)
    return [*best, *others[max(len(others) - spare, 0) :]]


def _name(standing: CandidateScore, fixed: Collection[str], with_model: bool) -> str:
    params = {name: value for name, value in standing.candidate.params.items() if name not in fixed}
    model = standing.candidate.model if with_model or not params else ""
    return f"{model} {spell_params(params)}".strip()


def _fit(fit: RunningFit, on_folds: bool) -> str:
    name = f"{fit.candidate.model} {spell_params(fit.candidate.params)}".strip()
    if not on_folds:
        return name
    if not fit.fold:
        return f"{name} on all training rows"
    return f"{name} on " + " inside ".join(f"fold {fold + 1}" for fold in reversed(fit.fold))
