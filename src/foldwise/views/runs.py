"""Several runs together: what sets each apart, and their folds on one axis."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from foldwise.charts.chart import Axis, Dots, Plot, Series
from foldwise.engine.options import options_for, options_of
from foldwise.engine.result import Scores
from foldwise.engine.spec import Spec
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import count, score
from foldwise.text.safe import shorten
from foldwise.views.blocks import Block, Line
from foldwise.views.grid import on_the_point

Choices: TypeAlias = Mapping[str, tuple[str, ...]]
"""The options that a run was given, each with its values as they are typed."""

DEFAULTS = "defaults"
_NOT_CHOICES = ("target", "model", "name", "jobs", "cluster", "fit_timeout", "yes")
_COLUMN_LISTS = ("features", "drop")
_OFF_BY_DEFAULT = {
    *("append", "join", "derive", "rename", "drop", "weight", "test-file", "grid", "resample"),
    *("transform", "target-transform", "poly", "splines", "prune-correlated", "select", "pca"),
}
"""Options with a value that do nothing unless they are given. The others have a default."""
_MOST_NAMES = 3
_LONGEST_CHOICE = 48


def choices_of(spec: Spec) -> Choices:
    """Return the options that bear on a run's result, but for its table, target and model."""
    known = options_for(spec.analysis)
    choices: dict[str, tuple[str, ...]] = {}
    # Other files are named from the table's folder, which would crowd out their own names.
    folder = "".join((spec.file or "").rpartition(os.sep)[:2])
    for name in options_of(spec):
        if name in known and name not in _NOT_CHOICES:
            option = known[name]
            value, flag = option.of(spec), option.flag.removeprefix("--")
            if isinstance(value, bool):
                choices[flag if value else f"no {flag}"] = ()
            else:
                words = value if name in _COLUMN_LISTS else option.shape.words(value)
                choices[flag] = tuple(word.removeprefix(folder) for word in words)
    return choices


def differences(runs: Sequence[Choices]) -> list[str]:
    """Return in words what sets each run apart from the others. A lone run gets all its choices.

    >>> differences([{"folds": ("3",), "where": ("Age>18",)}, {"folds": ("3",)}])
    ['where Age>18', 'all rows']
    >>> differences([{"folds": ("3",)}, {}]), differences([{"poly": ("2",)}, {}])
    (['folds 3', 'default folds'], ['poly 2', 'no poly'])
    """
    shared = {
        name: set(values).intersection(*(other[name] for other in runs))
        for name, values in (runs[0].items() if len(runs) > 1 else ())
        if all(name in other for other in runs)
    }
    varied = [
        name
        for name in dict.fromkeys(name for own in runs for name in own)
        if name not in shared or any(set(own[name]) != shared[name] for own in runs)
    ]
    plain = "the rest default" if varied and shared else DEFAULTS if varied else ""
    if len(varied) == 1:
        plain = _without(varied[0], is_switch=not any(own.get(varied[0]) for own in runs))
    if varied == ["budget"]:  # Only auto has one, and the model's name already says so.
        plain = ""
    return [
        " · ".join(_words(name, own[name], shared.get(name)) for name in varied if name in own)
        or plain
        for own in runs
    ]


def _without(name: str, *, is_switch: bool) -> str:
    """Return the words for a run that was not given an option."""
    if name in ("where", "fit-where"):
        return "all rows"
    if name.startswith("no "):
        return name.removeprefix("no ")
    return f"no {name}" if is_switch or name in _OFF_BY_DEFAULT else f"default {name}"


def _words(name: str, values: tuple[str, ...], shared: set[str] | None) -> str:
    own = [value for value in values if value not in (shared or ())] or list(values)
    if name in _COLUMN_LISTS and (len(own) > _MOST_NAMES or set(values) == shared):
        return f"{name}: {count(len(values), 'column')}"
    plus = "+" if name in _COLUMN_LISTS and shared else ""
    words = f"{name} {plus}{','.join(own)}".removeprefix("param ")
    return shorten(words.strip(), _LONGEST_CHOICE)


@dataclass(frozen=True, kw_only=True)
class FoldScores:
    """A run's headline score on each fold, and the baseline's."""

    subject: str
    """The metric and the target. Only runs with the same subject share an axis."""
    mean: float | None
    folds: tuple[float | None, ...]
    baseline: tuple[float | None, ...]
    baseline_mean: float | None


def fold_scores(run: StoredRun) -> FoldScores:
    """Return a finished run's scores. An analysis with no folds gives its one score."""
    result, header = run.result(), run.header

    def of(part: str) -> tuple[float | None, tuple[float | None, ...]]:
        scores = getattr(result, part, None)
        mean = getattr(scores, "metrics", {}).get(header.metric)
        folds = scores.folds if isinstance(scores, Scores) else ()
        return mean, tuple(fold.get(header.metric) for fold in folds) or (mean,)

    mean, (own_mean, folds) = run.analysis.score(result), of("cv")
    baseline_mean, baseline = of("baseline")
    about = ", ".join(header.target) or header.table_name
    return FoldScores(
        subject=f"{run.analysis.metric_label(header.metric)} of {about}",
        mean=mean,
        folds=(mean,) if own_mean is None else folds,
        baseline=() if baseline_mean is None else baseline,
        baseline_mean=baseline_mean,
    )


def fold_lines(runs: Sequence[tuple[str, Sequence[float | None]]]) -> Plot:
    """Return a line through the fold scores of each named run."""
    series = []
    for colour, (name, folds) in enumerate(runs):
        known = {fold: value for fold, value in enumerate(folds, 1) if value is not None}
        series.append(Series(list(known), list(known.values()), name, colour=colour))
    return Plot("", tuple(series), Axis("fold", whole=True))


def side_by_side(runs: Sequence[tuple[str, FoldScores]]) -> tuple[Block, ...]:
    """Return a plot of the named runs' folds for each subject, with each distinct baseline."""
    by_subject = defaultdict(list)
    for name, scores in runs:
        by_subject[scores.subject].append((name, scores))
    blocks: list[Block] = []
    for subject, members in by_subject.items():
        rows = [(name, own.mean, own.folds) for name, own in members]
        bases = {(own.baseline_mean, own.baseline): name for name, own in members if own.baseline}
        for (mean, folds), name in bases.items():
            row = ("baseline" if len(bases) == 1 else f"baseline of {name}", mean, folds)
            rows += [] if row in rows else [row]  # A comparison has it as a run.
        means = on_the_point([score(mean) for _, mean, _ in rows])
        width = max(map(len, means))
        labels = [f"{mean:>{width}}  {row[0]}" for mean, row in zip(means, rows, strict=True)]
        blocks.append(Dots(subject, labels, [folds for *_, folds in rows]))
        if len(bases) > 1:
            why = "The baselines differ, so these were scored on other rows or folds."
            blocks.append(Line(why, "info"))
    return tuple(blocks)
