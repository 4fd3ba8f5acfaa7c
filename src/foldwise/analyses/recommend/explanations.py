"""One user's or item's top list, which the worker computes from the fitted model."""

from dataclasses import dataclass

import numpy as np

from foldwise.engine.explanations import explanation
from foldwise.runs.store.run import StoredRun

_NAMED_ITEMS = 20


@dataclass(frozen=True)
class UserList:
    is_new: bool
    liked: int
    examples: list[str]
    rows: list[tuple[str, float, str]]
    """Each item, its score, and the liked item that adds most to it."""


@dataclass(frozen=True)
class ItemList:
    liked_by: int
    rows: list[tuple[str, float, int]]
    """Each item, its weight, and how many users liked both."""


@explanation("user")
def user_list(run: StoredRun, user: str) -> UserList:
    from foldwise.analyses.recommend.lists import codes_of, user_lists

    model = run.model()
    [code] = codes = codes_of(model, [user])
    liked = model["liked"][codes].indices if code >= 0 else []
    rows = user_lists(model, codes)[["item", "score", "because_of"]]
    examples = [model["items"][item] for item in liked[:_NAMED_ITEMS]]
    return UserList(bool(code < 0), len(liked), examples, list(rows.itertuples(False, None)))


@explanation("item")
def item_list(run: StoredRun, item: str) -> ItemList:
    from foldwise.analyses.recommend.lists import item_lists

    model = run.model()
    code = model["items"].index(item)
    rows = item_lists(model, np.array([code]))[["item", "score", "liked_both"]]
    return ItemList(int(model["popularity"][code]), list(rows.itertuples(False, None)))
