"""Chooses the feature columns, and records why the others are left out."""

from collections.abc import Mapping
from dataclasses import replace

from foldwise.datasets.table import Table
from foldwise.engine.data_checks import Screening, screen
from foldwise.engine.predictions import Array
from foldwise.engine.problem.target import binned
from foldwise.engine.result import Split
from foldwise.engine.spec import ByColumn, Spec, Task
from foldwise.errors import InputError


def with_own_names(table: Table, spec: Spec) -> Spec:
    """Return the spec with every column named as the table spells it."""

    def several(names: tuple[str, ...], option: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_find_all(table, list(names), option)))

    def one(name: str | None, option: str) -> str | None:
        return None if name is None else table.find(name, option)

    def by_column(choice: ByColumn, option: str) -> ByColumn:
        columns = {table.find(name, option): how for name, how in choice.columns.items()}
        return replace(choice, columns=columns)

    steps = spec.preparation
    return replace(
        spec,
        target=several(spec.target, "target"),
        features=several(spec.features, "features"),
        drop=several(spec.drop, "drop"),
        weight=one(spec.weight, "weight"),
        group=one(spec.group, "group"),
        time=one(spec.time, "time"),
        preparation=replace(
            steps,
            impute=by_column(steps.impute, "impute"),
            encode=by_column(steps.encode, "encode"),
            scale=by_column(steps.scale, "scale"),
            transform=by_column(steps.transform, "transform"),
        ),
    )


def _find_all(table: Table, pieces: list[str], option: str) -> list[str]:
    """Return the named columns, rejoining names that were split at their own commas."""
    with_commas = {
        tuple(piece.strip().casefold() for piece in name.split(",")): name
        for name in table.columns
        if "," in name
    }
    found = []
    while pieces:
        folded = tuple(piece.casefold() for piece in pieces)
        whole = max((key for key in with_commas if folded[: len(key)] == key), key=len, default=())
        found.append(with_commas[whole] if whole else table.find(pieces[0], option))
        pieces = pieces[len(whole) or 1 :]
    return found


def choose_features(
    table: Table,
    spec: Spec,
    task: Task | None,
    train: Array,
    split: Split,
    reserved: Mapping[str, str] | None = None,
) -> tuple[tuple[str, ...], Screening]:
    """Return the features, and the reason for leaving out each other non-target column."""
    for name in spec.target:
        if name in spec.features:
            raise InputError(f'"{name}" is the target, so it cannot be a feature.', "features")
        if name in (spec.group, spec.weight):
            option = "group" if name == spec.group else "weight"
            raise InputError(f'"{name}" is the target, so it cannot be the {option}.', option)
    others = [name for name in table.columns if name not in spec.target]
    reserved = reserved or {}
    named = [name for name in spec.features if name not in spec.drop and name not in reserved]
    reasons = {name: "not chosen" for name in others if spec.features}
    reasons |= dict.fromkeys(spec.drop, "dropped")
    roles = {spec.weight: "weights the rows", split.group: "groups the rows"}
    reasons |= {name: reason for name, reason in roles.items() if name}
    reasons |= reserved

    candidates = [name for name in others if name not in reasons]
    found = screen(table, train, spec.target, task, candidates, named)
    if spec.bin_target:
        found = _with_class_leaks(found, binned(table, spec), spec, train, candidates)
    reasons |= found.left_out
    left_out = {name: reasons[name] for name in others if name in reasons and name not in named}
    features = tuple(named or (name for name in others if name not in left_out))
    if not features:
        why = ", ".join(f"{name} ({reason})" for name, reason in list(left_out.items())[:8])
        why = f"Left out: {why}. Name some with --features." if why else "It has only the target."
        raise InputError(f"{table.name} has no column to learn from. {why}", "features")
    return features, Screening(left_out, found.alerts)


def _with_class_leaks(
    found: Screening, cut: Table, spec: Spec, train: Array, candidates: list[str]
) -> Screening:
    """Add the columns that leak a binned target's classes, though not its numeric values."""
    reported = {name for alert in found.alerts for name in alert.columns}
    rest = [name for name in candidates if name not in reported]
    more = screen(cut, train, spec.target, Task.MULTICLASS, rest)
    leaks = tuple(alert for alert in more.alerts if alert.code == "leak")
    names = {name for alert in leaks for name in alert.columns}
    left_out = {name: reason for name, reason in more.left_out.items() if name in names}
    return Screening(found.left_out | left_out, found.alerts + leaks)
