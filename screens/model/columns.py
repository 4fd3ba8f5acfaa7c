"""The form's choices among columns: the target, the features, and one column's own preparation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from foldwise.datasets.reading import Kind
from foldwise.engine.options import OPTIONS, add
from foldwise.engine.spec import ByColumn, Spec
from foldwise.screens.dialogs.picking import Pick, PickMany
from foldwise.screens.dialogs.targets import column_rows, pick_target, retargeted
from foldwise.screens.model.fields import Field
from foldwise.screens.session.session import Session
from foldwise.text.numbers import count

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.problem.problem import Problem

_STEPS = ("impute", "encode", "scale", "transform")
_AS_THE_REST = "as the other columns"


def target_field(spec: Spec, *, several: bool = False) -> Field:
    """Return the field of the target, or the one that adds more of them."""
    if several:
        help = "Predict several yes/no columns at once, which is a multilabel task."
        text = count(len(spec.target), "target") if spec.target[1:] else ""
        return Field(
            key="targets",
            label="several targets",
            help=help,
            text=text,
            usual="no",
            apply=lambda spec, _: retargeted(spec, spec.target[:1]),
        )
    return Field(
        key="target",
        label="target",
        help="The column to predict.",
        text=", ".join(spec.target),
        usual="none yet",
        remark="" if spec.target else "choose the column to predict",
        apply=lambda spec, _: retargeted(spec, ()),
    )


def features_field(spec: Spec, problem: Problem | None) -> Field:
    used, remark = "all that help", ""
    if problem:
        features = len(problem.features)
        used = f"{count(features)} of {count(features + len(problem.left_out))}"
        remark = ", ".join(f"{name} ({why})" for name, why in list(problem.left_out.items())[:20])
    return Field(
        key="features",
        label="features",
        help="The columns to learn from. Its list has each one, used or left out with the reason.",
        text=used if spec.features or spec.drop else "",
        usual=used,
        remark=remark and f"not {remark}",
        apply=lambda spec, _: replace(spec, features=(), drop=()),
    )


def by_column_field(spec: Spec) -> Field:
    names = dict.fromkeys(name for step in _STEPS for name in _choice(spec, step).columns)
    return Field(
        key="by_column",
        label="column by column",
        help="Give one column its own imputation, encoding, scaling or transform.",
        text=count(len(names), "column") if names else "",
        usual="all alike",
        remark="; ".join(f"{name}: {_own_steps(spec, name)}" for name in names),
        apply=lambda spec, _: _without_own_steps(spec, set(names)),
    )


class ColumnChoices:
    """The dialogs behind those fields."""

    KEYS = ("target", "targets", "features", "by_column")

    def __init__(self, session: Session, table: Table) -> None:
        self._session, self._table = session, table
        posed = None if session.building or session.loading.busy else session.problem
        self._spec = posed.spec if posed else session.spec
        self._push = session.app.push_screen

    def ask(self, key: str) -> None:
        spec, table = self._spec, self._table
        if key == "target":
            dialog = pick_target(table, next(iter(spec.target), None))
            self._push(dialog, lambda name: self._retarget(None if name is None else [name]))
        elif key == "targets":
            self._push(PickMany("Targets", column_rows(table), spec.target), self._retarget)
        elif key == "features":
            self._ask_features()
        else:
            problem = self._session.problem
            columns = {
                name: (table.columns[name].kind, _own_steps(spec, name))
                for name in (problem.features if problem else table.columns)
                if _steps_for(table.columns[name].kind)
            }
            self._push(Pick("Prepare which column its own way?", columns), self._ask_step)

    def _retarget(self, names: list[str] | None) -> None:
        if names is not None:
            self._session.set_spec(retargeted(self._spec, tuple(names)))

    def _ask_features(self) -> None:
        spec, problem = self._spec, self._session.problem
        others = [name for name in self._table.columns if name not in spec.target]
        reasons = problem.left_out if problem else dict.fromkeys(spec.drop, "dropped")
        used = problem.features if problem else spec.features or others
        used = [name for name in used if name not in reasons]

        def chosen(ticked: list[str] | None) -> None:
            if ticked is None or set(ticked) == set(used):
                return
            kept, screened = set(ticked), reasons.keys() - set(spec.drop)
            if kept and (spec.features or kept & screened):
                features = tuple(name for name in others if name in kept)
                self._session.set_spec(replace(spec, features=features, drop=()))
            else:
                spared = kept | screened if not spec.features else kept
                drop = tuple(name for name in others if name not in spared)
                self._session.set_spec(replace(spec, features=(), drop=drop))

        rows = {
            name: (self._table.columns[name].kind, f"left out: {why}" if why else "")
            for name in others
            for why in [reasons.get(name)]
        }
        self._push(PickMany("Features", rows, used), chosen)

    def _ask_step(self, name: str | None) -> None:
        if name is None:
            return
        steps = {
            f"{step} {how}": (step, how)
            for step, hows in _steps_for(self._table.columns[name].kind).items()
            for how in hows
        }

        def chosen(label: str | None) -> None:
            if label == _AS_THE_REST:
                self._session.set_spec(_without_own_steps(self._spec, {name}))
            elif label is not None:
                step, how = steps[label]
                self._session.set_spec(add(self._spec, {step: {name: how}}))

        self._push(Pick(f"Prepare {name}", [*steps, _AS_THE_REST]), chosen)


def _steps_for(kind: Kind) -> dict[str, tuple[str, ...]]:
    if kind is Kind.NUMERIC:
        return {step: OPTIONS[step].shape.choices for step in ("transform", "impute", "scale")}
    if kind in (Kind.CATEGORY, Kind.BOOLEAN):
        return {"encode": OPTIONS["encode"].shape.choices, "impute": ("mode", "constant")}
    return {}


def _choice(spec: Spec, step: str) -> ByColumn:
    choice: ByColumn = OPTIONS[step].of(spec)
    return choice


def _own_steps(spec: Spec, name: str) -> str:
    own = {step: _choice(spec, step).columns.get(name) for step in _STEPS}
    return ", ".join(f"{step} {how}" for step, how in own.items() if how)


def _without_own_steps(spec: Spec, names: set[str]) -> Spec:
    def cleared(step: str) -> ByColumn:
        choice = _choice(spec, step)
        return replace(
            choice, columns={n: how for n, how in choice.columns.items() if n not in names}
        )

    steps = replace(
        spec.preparation,
        impute=cleared("impute"),
        encode=cleared("encode"),
        scale=cleared("scale"),
        transform=cleared("transform"),
    )
    return replace(spec, preparation=steps)
