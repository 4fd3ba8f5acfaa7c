"""The script's first part: reading the table, choosing its rows and setting the test rows aside."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from foldwise.analyses.supervised.script.groups import (
    groups_of,
    has_undated_rows,
    number_groups,
    times_of,
)
from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.datasets.kinds.levels import respelled
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.target import bin_labels
from foldwise.engine.scoring.all_rows import target_conditions
from foldwise.engine.spec import Task
from foldwise.exports.data_files import DataFile
from foldwise.exports.script import column, passes_all, read_files


def read_tables(source: Source, problem: Problem, origins: Sequence[DataFile]) -> str:
    """Return the statements that leave the typed table, and any test file's rows, in `data`."""
    parts = [read_files(source, origins)]
    if len(origins) > 1:
        parts.append('data = pd.concat({"train": data, "test": test})')
    for name in problem.spec.target:
        merged = problem.table.columns[name].levels
        if merged.items() - origins[0].table.columns[name].levels.items():
            cells = column("data", name)
            parts.append(f'{cells} = {cells}.astype("str").replace({literal(merged)})')
    return "\n".join(parts)


def choose_rows(source: Source, problem: Problem, origin: DataFile) -> str:
    """Return the statements that name the columns, drop rows and make the target's labels."""
    table, from_copy = origin.table, origin.is_copy
    spec, multilabel = problem.spec, problem.task is Task.MULTILABEL
    lines = [
        source.assign("target", list(spec.target) if multilabel else spec.target[0]),
        source.assign("features", list(problem.features)),
    ]
    if needs_classes(problem):
        lines.append(source.assign("classes", problem.target.labels.tolist()))
    lines += number_groups(source, problem, from_copy=from_copy)
    for name in spec.target:
        table = respelled(table, name, problem.table.columns[name].levels)
    trimming = target_conditions(problem)
    if not from_copy:  # A copy holds only the rows that remain.
        lines += _filters(source, problem, table)
    elif spec.self_train:
        lines += [*_unlabelled(problem), "data = data.dropna(subset=[target])"]
    if trimming:
        lines += ["untrimmed = data", f"data = data[{passes_all(table, trimming)}]"]
    if spec.fit_where:
        lines.append(f"passes = {passes_all(table, spec.fit_where)}  # the others are only scored")
    if spec.weight and problem.weight_unit != 1:
        lines.append("# Models count weight as rows, so give the weights a mean of 1.")
        for frame in ("data", "untrimmed") if trimming else ("data",):
            lines.append(f"{column(frame, spec.weight)} /= {literal(problem.weight_unit)}")
    return "\n".join([*lines, *_labels(source, problem)])


def _filters(source: Source, problem: Problem, table: Table) -> list[str]:
    """Return the statements that drop the rows which take no part."""
    spec, trimming, lines = problem.spec, target_conditions(problem), []
    if spec.drop_duplicates:
        keys = list(problem.split.keys)
        subset = f"data.columns.difference({literal(keys)})" if keys else ""
        lines.append(f"data = data.drop_duplicates({subset})")
    lines += [f"data = data[{passes_all(table, [t])}]" for t in spec.where if t not in trimming]
    if spec.self_train:
        lines += _unlabelled(problem)
        if spec.complete:
            lines.append(
                source.assign("unlabelled", call(":unlabelled.dropna", subset=spec.complete))
            )
    required = filter(None, (*spec.target, spec.group, spec.time, spec.weight, *spec.complete))
    if incomplete := [name for name in required if problem.table.frame[name].hasnans]:
        lines.append(source.assign("data", call(":data.dropna", subset=incomplete)))
    if spec.weight and "zero weight" in problem.rows_left_out:
        lines.append(f"data = data[{column('data', spec.weight)} > 0]")
    return lines


def _unlabelled(problem: Problem) -> list[str]:
    own = 'data.loc[["train"]]' if problem.own_rows < len(problem.table.frame) else "data"
    return [f"unlabelled = {own}[{own}[target].isna()]"]


def _labels(source: Source, problem: Problem) -> list[str]:
    spec, target, table = problem.spec, problem.target, problem.table
    if problem.task is Task.MULTILABEL:
        present = [
            _value_of(table, *pair) for pair in zip(spec.target, target.present, strict=True)
        ]
        return [
            source.assign("present", present),
            "data[target] = (data[target].astype(object) == present).astype(int)",
        ]
    name = spec.target[0]
    if spec.bin_target:
        edges = [-math.inf, *spec.bin_target, math.inf]
        cut = call("pandas:cut", Code("data[target]"), edges, labels=bin_labels(spec.bin_target))
        return [source.assign("data[target]", cut) + ".astype(str)"]
    if problem.classes is None or table.columns[name].kind is not Kind.NUMERIC:
        return []
    if target.labels.dtype.kind != "i":
        spelled = {_value_of(table, name, label): label for label in problem.classes}
        return [source.assign("data[target]", call(":data[target].map", spelled))]
    return (
        [] if table.frame[name].dtype.kind == "i" else ["data[target] = data[target].astype(int)"]
    )


def _value_of(table: Table, name: str, label: str) -> object:
    """Return the cell that a label stands for."""
    return table.frame[name][table.labels(name) == label].iloc[0]


def split_rows(source: Source, problem: Problem, has_test_file: bool) -> str:
    """Return the statements that set `train`, `test`, and the `X` and `y` of each."""
    lines = []
    if time := problem.split.time:
        undated = ', na_position="first"' if has_undated_rows(problem) else ""
        lines.append(f'data = data.sort_values({literal(time)}, kind="stable"{undated})')
    if has_test_file:
        lines.append("origin = data.index.get_level_values(0)")
        lines.append('train, test = data[origin == "train"], data[origin == "test"]')
    elif not len(problem.test):
        lines.append("train = data  # this run has none")
    elif time:
        lines += _by_time(source, problem)
    elif groups_of(problem, "data"):
        lines += [*_draw_groups(source, problem), "train, test = data.iloc[kept], data.iloc[aside]"]
    else:
        lines += _draw(source, problem)
    parts = ("train", "test") if len(problem.test) else ("train",)
    lines += [f"X_{part}, y_{part} = {part}[features], {part}[target]" for part in parts]
    if problem.spec.fit_where:
        lines.append("fittable = passes.loc[train.index].to_numpy()")
    return "\n".join(lines)


def _by_time(source: Source, problem: Problem) -> list[str]:
    size = problem.spec.test_size
    held = size if size >= 1 else f"{source.name('math:ceil')}({size} * len(data))"
    lines = [
        f"time = {times_of(problem, 'data')}",
        f"start = time.iloc[-{held}]",
        "train, test = data[time < start], data[time >= start]",
    ]
    if problem.splitter.is_panel(problem.splitter.in_order(problem.all_rows)):
        lines += [
            "# The same groups run through all the dates, so only some can be new to the model.",
            *_draw_groups(source, problem),
            "test = test[test.index.isin(data.index[aside])]",
        ]
    if own := groups_of(problem, "train"):
        lines.append(f"train = train[~{own}.isin({groups_of(problem, 'test')})]")
    return lines


def _draw_groups(source: Source, problem: Problem) -> list[str]:
    spec, path = problem.spec, "sklearn.model_selection:GroupShuffleSplit"
    size = Code(f"{spec.test_size} / len(data)") if spec.test_size >= 1 else spec.test_size
    splitter = call(path, n_splits=1, test_size=size, random_state=spec.seed)
    return [
        source.assign("splitter", splitter),
        f"kept, aside = next(splitter.split(data, groups={groups_of(problem, 'data')}))",
    ]


def _draw(source: Source, problem: Problem) -> list[str]:
    spec, division = problem.spec, problem.division
    rows = "data[~alone]" if len(division.pinned) else "data"
    keywords: dict[str, object] = {"test_size": spec.test_size, "random_state": spec.seed}
    if division.stratified:
        keywords["stratify"] = Code(strata(problem, f"{rows}[target]"))
    draw = source.assign(
        "train, test", call("sklearn.model_selection:train_test_split", Code(rows), **keywords)
    )
    if not len(division.pinned):
        return [draw]
    return [
        "alone = ~data[target].duplicated(keep=False)  # a class of one row cannot be split",
        draw,
        "train = pd.concat([train, data[alone]])",
    ]


def strata(problem: Problem, labels: str) -> str:
    """Return what to stratify by. scikit-learn draws class by class, so their order matters."""
    return labels if in_sorted_order(problem) else f"{labels}.map(classes.index).astype(int)"


def in_sorted_order(problem: Problem) -> bool:
    """Return whether the run's classes are in scikit-learn's order."""
    labels = problem.target.labels.tolist()
    return bool(labels == sorted(labels))


def has_every_class(problem: Problem) -> bool:
    """Return whether each class or label occurs in all the rows that are fitted or scored."""
    paths = problem.fold_paths()
    parts = [*map(problem.fitted_rows, paths), *(problem.fold(path).valid for path in paths[1:])]
    for y in (problem.y[rows] for rows in (*parts, problem.test) if len(rows)):
        found = np.ptp(y, axis=0).sum() if y.ndim == 2 else len(np.unique(y))
        if found < len(problem.classes or ()):
            return False
    return True


def needs_classes(problem: Problem) -> bool:
    """Return whether the script has to list the classes."""
    uneven = problem.task is Task.MULTICLASS and not has_every_class(problem)
    return uneven or not in_sorted_order(problem)
