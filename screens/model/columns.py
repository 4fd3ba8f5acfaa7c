"""The form's dialogs for choosing columns: target, features and per-column preparation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from foldwise.analyses.fields import own_steps, retargeted, without_own_steps
from foldwise.datasets.reading import Kind
from foldwise.engine.options import OPTIONS, add
from foldwise.screens.dialogs.picking import Pick, PickMany
from foldwise.screens.dialogs.targets import column_rows, column_shapes, pick_target
from foldwise.screens.session.session import Session

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

_AS_THE_REST = "as the other columns"


class ColumnChoices:
    """Opens the dialog of a field in `KEYS`, and puts the answer in the session's spec."""

    KEYS = ("target", "targets", "features", "by_column")

    def __init__(self, session: Session, table: Table) -> None:
        self._session, self._table = session, table
        built = None if session.building or session.loading.busy else session.problem
        self._spec = built.spec if built else session.spec
        self._push = session.app.push_screen

    def ask(self, key: str) -> None:
        spec, table = self._spec, self._table
        if key == "target":
            dialog = pick_target(table, next(iter(spec.target), None))
            self._push(dialog, lambda name: self._retarget(None if name is None else [name]))
        elif key == "targets":
            self._push(
                PickMany("Targets", column_rows(table), spec.target, shapes=column_shapes(table)),
                self._retarget,
            )
        elif key == "features":
            self._ask_features()
        else:
            problem = self._session.problem
            columns = {
                name: (table.columns[name].kind, own_steps(spec, name))
                for name in (problem.features if problem else table.columns)
                if _steps_for(table.columns[name].kind)
            }
            self._push(
                Pick("Set the preparation of which column?", columns, shapes=column_shapes(table)),
                self._ask_step,
            )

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
        self._push(PickMany("Features", rows, used, shapes=column_shapes(self._table)), chosen)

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
                self._session.set_spec(without_own_steps(self._spec, {name}))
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
