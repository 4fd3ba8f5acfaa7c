"""A fitted recommender's top lists as tables: for users, for items, and for a file of users."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.analyses.items.problem import spelled
from foldwise.analyses.recommend.models import reasons, rows_of, top_lists
from foldwise.analyses.recommend.options import TOP, USER
from foldwise.datasets.read import Chunk
from foldwise.engine.prediction.inputs import Input
from foldwise.engine.predictions import Array
from foldwise.errors import InputError
from foldwise.runs.results.predicting import BatchPrediction
from foldwise.runs.results.selection import Selection
from foldwise.text.numbers import count

POPULAR_REASON = "(popular)"

_AT_A_TIME = 5_000
_LONGEST = 100


def codes_of(model: Any, names: Iterable[Any]) -> Array:
    """Return each user's code, or -1 for a new one."""
    return np.asarray(pd.Index(model["users"]).get_indexer(pd.Index(list(map(spelled, names)))))


def user_lists(model: Any, users: Array, length: int = TOP, *, why: bool = True) -> pd.DataFrame:
    """Return the users' top lists. `place` is a position in `users`, where -1 is a new user."""
    known = np.flatnonzero(users >= 0)
    shape = (len(users), len(model["users"]))
    picks = sparse.csr_array((np.ones(len(known), np.float32), (known, users[known])), shape)
    liked = picks @ model["liked"]
    lists = list(top_lists(model, liked, picks @ model["seen"], length))
    rows = _rows(model, lists)
    if why:
        histories = zip(rows_of(liked), lists, strict=True)
        found = np.concatenate([reasons(model, np.sort(own), *top) for (own, _), top in histories])
        rows["because_of"] = _named([*model["items"], POPULAR_REASON], found)
    return rows


def item_lists(model: Any, items: Array) -> pd.DataFrame:
    """Return the top lists of users who liked just one item each, and how many liked both."""
    shape = (len(items), len(model["items"]))
    liked = sparse.csr_array(
        (np.ones(len(items), np.float32), (np.arange(len(items)), items)), shape
    )
    lists = [(top[own > 0], own[own > 0]) for top, own in top_lists(model, liked, liked, TOP)]
    by_item = model["liked"].T.tocsr()
    fans, both = np.zeros(by_item.shape[1], np.float32), []
    for (users, _), (top, _) in zip(rows_of(by_item[items]), lists, strict=True):
        fans[users] = 1
        both.append((by_item[top] @ fans).astype(int))
        fans[users] = 0
    return _rows(model, lists).assign(liked_both=np.concatenate(both))


def all_lists(model: Any, *, of_items: bool) -> Iterator[pd.DataFrame]:
    """Yield every user's or item's top list, some at a time."""
    names = model["items" if of_items else "users"]
    for start in range(0, len(names), _AT_A_TIME):
        codes = np.arange(start, min(start + _AT_A_TIME, len(names)))
        rows = item_lists(model, codes) if of_items else user_lists(model, codes)
        rows = rows.rename(columns={"item": "similar_item"} if of_items else {})
        rows.insert(0, "item" if of_items else "user", _named(names, codes[rows.pop("place")]))
        yield rows


def _rows(model: Any, lists: list[tuple[Array, Array]]) -> pd.DataFrame:
    items, scores = map(np.concatenate, zip(*lists, strict=True))
    lengths = [len(top) for top, _ in lists]
    return pd.DataFrame(
        {
            "place": np.repeat(np.arange(len(lists)), lengths),
            "rank": np.concatenate([np.arange(1, length + 1) for length in lengths]),
            "item": _named(model["items"], items),
            "score": scores.round(6),
        }
    )


def _named(names: list[str], codes: Array) -> Any:
    return pd.array([names[code] for code in codes.tolist()], "str")


class Recommendations(BatchPrediction):
    """Gives each row its user's top items. Here `top` is the length of each list."""

    _length, _explained, _new = TOP, 0, 0

    def frames(
        self, selection: Selection | None = None, *, spelled: bool = True
    ) -> Iterator[pd.DataFrame]:
        selection = selection or Selection()
        self._length = selection.top or TOP
        if self._length > _LONGEST:
            raise InputError(f"A list has at most {_LONGEST} items. Lower --top.", "top")
        self._explained = min(selection.reasons or 0, self._length)
        return super().frames(replace(selection, top=None, reasons=None), spelled=spelled)

    def _columns(self) -> tuple[str, ...]:
        return (USER.of(self._run.spec),)

    def _inputs(self) -> dict[str, Input]:
        return {}

    def _predicted(self, chunk: Chunk, *, spelled: bool) -> pd.DataFrame:
        model = self._run.model()
        codes = codes_of(model, chunk.frame.iloc[:, 0].tolist())
        users, places = np.unique(codes, return_inverse=True)
        rows = user_lists(model, users, self._length, why=self._explained > 0)
        self._new += int(np.count_nonzero(codes < 0))
        found: dict[str, Any] = {"new_user": codes < 0}
        parts = (
            ("recommendation", "item", self._length),
            ("reason", "because_of", self._explained),
        )
        for name, column, many in parts:
            for rank in range(1, many + 1):
                own = rows[rows["rank"] == rank].set_index("place")[column]
                found[f"{name}_{rank}"] = own.reindex(places).array
        return pd.DataFrame(found, chunk.frame.index)

    def _warnings(self) -> Iterable[str]:
        if self._new:
            self._note(f"New users get the most popular items: {count(self._new, 'row')}.")
        return []
