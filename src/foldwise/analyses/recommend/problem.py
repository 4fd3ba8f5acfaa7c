"""The users, items, ratings and times in a table, and the items that are held out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from foldwise.analyses.items.problem import (
    ITEM_NAMES,
    ItemProblem,
    check_distinct,
    column_named,
    rows_with,
)
from foldwise.analyses.recommend.models import gather_pairs, hold_out
from foldwise.analyses.recommend.options import ITEM, LIKED, RATING, TIME, USER
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert, Fix
from foldwise.engine.notices import UNUSED_COLUMN
from foldwise.engine.options import change
from foldwise.engine.problem.features import with_own_names
from foldwise.engine.spec import Spec
from foldwise.errors import InputError

SCORED_USERS = 20_000
TUNING_USERS = 5_000

_NAMES = {
    "user": (r"(user|customer|member|client|viewer|reader|visitor)s?(id|no|number|name)?|uid",),
    "item": ITEM_NAMES,
    "rating": (r"(user|book|item|movie)?(rating|stars)|score",),
    "time": (r"timestamp|time|datetime|date",),
}
_KINDS = {"rating": (Kind.NUMERIC,), "time": (Kind.DATE, Kind.NUMERIC)}
_WITHOUT = {
    "rating": "every item counts as liked",
    "time": "a random item is held out, which is easier to find than the next one",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class RecommendProblem(ItemProblem):
    @property
    def roles(self) -> dict[str, Any]:
        """The arguments of `gather_pairs`."""
        return {own.name: own.of(self.spec) for own in (USER, ITEM, RATING, LIKED, TIME)}

    @cached_property
    def gathered(self) -> tuple[pd.DataFrame, list[str], list[str]]:
        """The pairs, and the names of the users and of the items."""
        return gather_pairs(self.X.iloc[self.train], **self.roles)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.gathered[1]), len(self.gathered[2])

    @cached_property
    def scoring(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The training pairs and the held-out ones."""
        return hold_out(self.gathered[0], SCORED_USERS, self.spec.seed)

    @cached_property
    def tuning(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The same split again, within the training pairs."""
        return hold_out(self.scoring[0], TUNING_USERS, self.spec.seed)


def build_problem(table: Table, spec: Spec) -> RecommendProblem:
    spec = with_own_names(table, spec)
    roles, remarks = _roles(table, spec)
    rows, rows_left_out = rows_with(table, spec, (roles["user"], roles["item"]))
    liked = LIKED.of(spec)
    if liked is None and "rating" in roles:
        liked = _usual_liked(table.frame[roles["rating"]].iloc[rows].dropna())
    elif liked is not None and "rating" not in roles:
        raise InputError("--liked needs a column of ratings. Name it with --rating.", "liked")
    others = (name for name in table.columns if name not in roles.values())
    problem = RecommendProblem(
        table=table,
        spec=change(spec, roles | {"liked": liked}),
        used=rows,
        features=tuple(roles.values()),
        left_out={name: "dropped" if name in spec.drop else "has no role" for name in others},
        rows_left_out=rows_left_out,
        remarks=tuple(remarks),
    )
    pairs = problem.gathered[0]
    if not pairs["user"][pairs["liked"]].duplicated().any():
        is_strict = pairs["user"].duplicated().any()
        advice = "Lower --liked." if is_strict else "The table needs a row for each user and item."
        message = f"No {roles['user']} likes two items, so there is nothing to learn from. {advice}"
        raise InputError(message, "liked" if is_strict else "user")
    return problem


def _roles(table: Table, spec: Spec) -> tuple[dict[str, str], list[Alert]]:
    """Return the column of each role. Once the user and the item are named, nothing is guessed."""
    given = {own.name: own.of(spec) for own in (USER, ITEM, RATING, TIME)}
    roles = {role: table.find(name, role) for role, name in given.items() if name}
    check_distinct(roles)
    is_told, alerts = {"user", "item"} <= roles.keys(), []
    for role, kinds in _KINDS.items():
        if role in roles and (kind := table.columns[roles[role]].kind) not in kinds:
            wanted = " or ".join(kinds)
            message = f'The --{role} must be {wanted}, and "{roles[role]}" is {kind}.'
            raise InputError(f"{message} Choose another, or set its --kind.", role)
    for role in (role for role in given if role not in roles):
        kinds = _KINDS.get(role, tuple(Kind))
        unfit = (name for name, own in table.columns.items() if own.kind not in kinds)
        taken = {*roles.values(), *spec.drop, *unfit}
        guess = column_named(table, _NAMES[role], taken)
        if role == "time" and not guess:
            dates = [n for n, own in table.columns.items() if own.kind is Kind.DATE]
            guess = dates[0] if len(dates) == 1 and dates[0] not in taken else None
        if guess and is_told:
            message = f"{guess} is not used as the {role}, so {_WITHOUT[role]}."
            fix = Fix(f"Use {guess} as the {role}", {role: guess})
            alerts.append(UNUSED_COLUMN.alert(message, (guess,), fix))
        elif guess:
            roles[role] = guess
        elif role not in _KINDS:
            raise InputError(f"Name the column of {role}s, with --{role}.", role)
    return {role: roles[role] for role in given if role in roles}, alerts


def _usual_liked(ratings: "pd.Series[float]") -> float:
    """Return the middle of a scale. Counts, such as plays or purchases, are all liked but 0."""
    positive = ratings[ratings > 0]
    if positive.empty:
        return float(ratings.median()) if len(ratings) else 0.0
    low, high = ratings.min(), ratings.max()
    if low >= 0 and positive.median() - low < (high - low) / 4:
        return float(positive.min())
    return float(min((low + high) / 2, positive.median()))
