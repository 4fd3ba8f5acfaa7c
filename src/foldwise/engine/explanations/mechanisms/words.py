"""The words that move a model's predictions most, found by deleting them from texts."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation
from foldwise.engine.predictions import Array
from foldwise.errors import InputError

MOST_ROWS = 3000
TRIED_WORDS = 100
TEXTS_A_WORD = 30
FEWEST_TEXTS = 3


@dataclass(frozen=True, kw_only=True)
class Word:
    word: str
    effect: float
    """The mean prediction of texts with the word, less that of the same texts without it."""
    texts: int


@dataclass(frozen=True, kw_only=True)
class Words:
    words: tuple[Word, ...]
    """By falling effect."""
    rows: int


@explanation("words", costly=True, follows_test=False)
def words(context: Context, feature: str, label: str = "") -> Words:
    """Test the words most related to the prediction, or to the probability of `label`."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.feature_selection import r_regression

    from foldwise.engine.inspection.probing import probe, with_values
    from foldwise.engine.stats.arrays import subsample

    problem = context.problem
    assert problem.table.columns[feature].kind is Kind.TEXT
    X = problem.X.iloc[subsample(problem.train, MOST_ROWS)].reset_index(drop=True)
    texts = X[feature].fillna("").tolist()

    def outputs(rows: Array, changed: list[str] | None = None) -> Array:
        some = X.iloc[rows].reset_index(drop=True)
        some = some if changed is None else with_values(some, feature, changed)
        output = probe(problem, context.pipeline, some)
        if output.probability is None:
            return output.predicted
        return output.probability[:, (problem.classes or ()).index(label)]

    counter = CountVectorizer(binary=True, min_df=FEWEST_TEXTS, dtype=float)
    try:
        holds = counter.fit_transform(texts).tocsc()
    except ValueError:
        raise InputError(f'No word is in {FEWEST_TEXTS} texts of "{feature}".', "view") from None
    before, vocabulary = outputs(np.arange(len(X))), counter.get_feature_names_out().tolist()
    tried = np.argsort(-abs(r_regression(holds, before)), kind="stable")[:TRIED_WORDS].tolist()
    rows = [subsample(holds[:, at].nonzero()[0], TEXTS_A_WORD) for at in tried]
    changed = [
        re.sub(rf"(?i)\b{re.escape(vocabulary[at])}\b", " ", texts[row])
        for at, own in zip(tried, rows, strict=True)
        for row in own
    ]
    every = np.concatenate(rows)
    falls = np.split(before[every] - outputs(every, changed), np.cumsum([*map(len, rows)])[:-1])
    found = (
        Word(word=vocabulary[at], effect=float(fall.mean()), texts=int(holds[:, at].nnz))
        for at, fall in zip(tried, falls, strict=True)
    )
    return Words(words=tuple(sorted(found, key=lambda word: -word.effect)), rows=len(X))
