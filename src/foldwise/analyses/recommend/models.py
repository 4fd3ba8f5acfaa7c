"""Fitting, using and scoring recommenders. Scripts hold copies of these functions.

A model is a dictionary of sparse matrices and arrays. An item's score for a user is the sum of its
weights from the items that the user liked, so the largest of those weights says why.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise.analyses.items.problem import spelled
from foldwise.engine.predictions import Array


def gather_pairs(
    data: Any, user: str, item: str, rating: Any, liked: Any, time: Any
) -> tuple[Any, list[str], list[str]]:
    """Return a row for each user and item, by their codes, and the names of both.

    Repeats have their first time and their mean rating. With no rating, an item counts as liked.
    """
    data = data.dropna(subset=[user, item])
    (users, user_names), (items, item_names) = pd.factorize(data[user]), pd.factorize(data[item])
    pairs: Any = pd.DataFrame({"user": users, "item": items})
    pairs["rating"] = data[rating].to_numpy(float) if rating else np.nan
    pairs["time"] = data[time].rank().fillna(0).to_numpy() if time else 0.0
    pairs = pairs.groupby(["user", "item"], as_index=False).agg({"rating": "mean", "time": "min"})
    pairs["liked"] = ~(pairs["rating"] < liked) if rating else True
    return pairs, list(map(spelled, user_names)), list(map(spelled, item_names))


def hold_out(pairs: Any, most_users: int, seed: int) -> tuple[Any, Any]:
    """Return the training pairs, and the latest liked item of some users who liked several.

    Ties in time are broken at random. What a user did after the held-out item is left out too.
    """
    random = np.random.RandomState(seed)
    liked = pairs[pairs["liked"]]
    liked = liked[liked.duplicated("user", keep=False)]
    liked = liked.iloc[random.permutation(len(liked))].sort_values("time", kind="stable")
    held = liked.drop_duplicates("user", keep="last")
    held = held.iloc[random.permutation(len(held))[:most_users]]
    later = pairs["time"] > pairs["user"].map(held.set_index("user")["time"])
    return pairs[~later].drop(held.index), held


def item_weights(liked: Any, penalty: float) -> Any:
    """Return each item's strongest weights for the others.

    They are a ridge regression of each item on the rest (Steck's EASE), which inverts a matrix of
    the users or of the items. With over 4,000 of both, they are shrunken cosine similarities.
    """
    (users, items), by_item = liked.shape, liked.T.tocsr()
    is_ridge = min(users, items) <= 4000
    if is_ridge:
        gram = (by_item @ liked if items <= users else liked @ by_item).toarray().astype(float)
        gram[np.diag_indices_from(gram)] += penalty
        inverse = np.linalg.inv(gram)
    most = min(max(5_000_000 // items, 50), 500 if is_ridge else 100)
    lengths, own, rows = np.sqrt(np.diff(by_item.indptr)), np.zeros(items), []
    step = max(2_000_000 // items, 1) if is_ridge else 200
    for start in range(0, items, step):
        some = slice(start, start + step)
        if not is_ridge:
            block = by_item[some] @ liked
        elif items <= users:
            block = np.eye(len(inverse[some]), items, start) - penalty * inverse[some]
        else:
            block = (by_item[some] @ inverse) @ liked
        for item, (others, weights) in enumerate(rows_of(block), start):
            if is_ridge:
                own[item] = weights[item]
            else:
                weights = weights / (lengths[item] * lengths[others] + penalty)
            kept = np.flatnonzero((others != item) & (abs(weights) > 1e-9))
            if len(kept) > most:
                kept = kept[np.argpartition(-abs(weights[kept]), most)[:most]]
            rows.append((others[kept].astype(np.int32), weights[kept].astype(np.float32)))
    others, weights = map(np.concatenate, zip(*rows, strict=True))
    weights = (weights / np.maximum(1 - own[others], 1e-9)).astype(np.float32)
    starts = np.cumsum([0, *(len(row) for row, _ in rows)], dtype=np.int32)
    return sparse.csr_array((weights, others, starts), (items, items))


def rows_of(block: Any) -> Iterator[tuple[Array, Array]]:
    """Yield the columns and values of each row of a sparse or dense matrix."""
    if sparse.issparse(block):
        for start, end in zip(block.indptr, block.indptr[1:], strict=False):
            yield block.indices[start:end], block.data[start:end]
    else:
        columns = np.arange(block.shape[1])
        yield from ((columns, row) for row in block)


def fit(
    pairs: Any, shape: tuple[int, int], seed: int, penalty: Any = None, factors: Any = None
) -> Any:
    """Return item-to-item given a penalty, an SVD given factors, or else the most popular."""

    def matrix(own: Any) -> Any:
        places = (own["user"].to_numpy(np.int32), own["item"].to_numpy(np.int32))
        return sparse.csr_array((np.ones(len(own), np.float32), places), shape)

    liked = matrix(pairs[pairs["liked"]])
    model = {"liked": liked, "seen": matrix(pairs), "popularity": liked.sum(axis=0).astype(int)}
    if factors:
        from sklearn.utils.extmath import randomized_svd

        _, sizes, tastes = randomized_svd(liked, min(factors, *shape), random_state=seed)
        return model | {"factors": tastes[sizes > 1e-4].T.copy()}
    no_weights = sparse.csr_array((shape[1], shape[1]), dtype=np.float32)
    return model | {"weights": item_weights(liked, penalty) if penalty else no_weights}


def top_lists(model: Any, liked: Any, seen: Any, length: int) -> Iterator[tuple[Array, Array]]:
    """Yield the best unseen items and their scores, for each row of `liked` and `seen`.

    A list that the model cannot fill ends in the most popular items, with a score of 0.
    """
    popularity = model["popularity"]
    popular = np.argsort(-popularity, kind="stable")[: np.count_nonzero(popularity)]
    hidden, step = np.zeros(len(popularity), bool), max(4_000_000 // len(popularity), 20)
    for start in range(0, liked.shape[0], step):
        some = slice(start, start + step)
        if "factors" in model:
            block = (liked[some] @ model["factors"]) @ model["factors"].T
        else:
            block = liked[some] @ model["weights"]
        for (items, scores), (known, _) in zip(rows_of(block), rows_of(seen[some]), strict=True):
            hidden[known] = True
            kept = np.flatnonzero((scores > 1e-6) & ~hidden[items])
            if len(kept) > length:
                kept = kept[scores[kept] >= np.partition(scores[kept], -length)[-length]]
            kept = kept[np.lexsort((items[kept], -popularity[items[kept]], -scores[kept]))][:length]
            items, scores = items[kept], scores[kept]
            hidden[items] = True
            spare = popular[: length + len(known)]
            spare = spare[~hidden[spare]][: length - len(items)]
            hidden[known] = hidden[items] = False
            yield np.append(items, spare), np.append(scores, np.zeros(len(spare)))


def reasons(model: Any, liked: Array, items: Array, scores: Array) -> Array:
    """Return the liked item that adds most to each item's score, or -1 for one that is popular."""
    if not scores.any():
        return np.full(len(items), -1)
    if "factors" in model:
        weights = model["factors"][liked] @ model["factors"][items].T
    else:
        weights = model["weights"][liked][:, items].toarray()
    return np.where(scores > 0, liked[weights.argmax(axis=0)], -1)


def held_out_ranks(model: Any, held: Any) -> Array:
    """Return where each held-out item comes in its user's top ten, or 0 if it is not there."""
    users = held["user"].to_numpy()
    lists = top_lists(model, model["liked"][users], model["seen"][users], 10)
    found = zip(lists, held["item"], strict=True)
    return np.array([(np.flatnonzero(top == item) + 1).sum() for (top, _), item in found], int)


def user_scores(ranks: Array) -> dict[str, Array]:
    """Return each user's hit and NDCG."""
    hits = (ranks > 0).astype(float)
    return {"hit_rate": hits, "ndcg": hits / np.log2(1 + np.maximum(ranks, 1))}
