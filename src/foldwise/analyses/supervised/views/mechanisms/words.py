"""The most telling words of a text feature."""

import re

import numpy as np

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.features.coefficients import outcome
from foldwise.charts.chart import Bars
from foldwise.engine.explanations.mechanisms.words import words
from foldwise.engine.result import Result
from foldwise.text.numbers import aligned, count
from foldwise.views.blocks import Line, View
from foldwise.views.links import Link, Rows, RowSet
from foldwise.views.result_view import Choice, RunContext, result_view

MOST_WORDS = 14


def _labels(run: RunContext[Result]) -> list[str]:
    result = run.result
    return sorted(result.classes or result.target, key=lambda name: name != result.positive)


@result_view(
    "words",
    "Words",
    Group.FEATURES,
    order=8,
    applies=lambda result: bool(result.text_features),
    on_request=True,
    choices=(Choice("feature", lambda run: run.result.text_features), Choice("of", _labels)),
    help="Each word is deleted from training texts that hold it, and the final model predicts "
    "them again. The bar is how much the word had added to the prediction, on average. This works "
    "for any model. A word that should not matter, such as a name or a date, hints at a leak. "
    "Enter lists the training rows that hold the word.",
)
def words_view(run: RunContext[Result], feature: str, of: str) -> View:
    found = run.explain(words, feature=feature, label=of)
    strongest = sorted(found.words, key=lambda word: -abs(word.effect))[:MOST_WORDS]
    if not (shown := [word for word in found.words if word in strongest and word.effect]):
        return View("Words", (Line(f"No single word of {feature} moves a prediction.", "muted"),))
    what = f"the probability of {outcome(run, of)}" if run.result.classes else of
    effects = [word.effect for word in shown]
    labels = [f"{word.word} ({count(word.texts)})" for word in shown]
    bars = Bars(f"What a word in {feature} adds to {what}", labels, effects, aligned(effects, 3))
    note = f"In brackets: how many of {count(found.rows, 'training row')} hold the word."
    link = Link(bars, lambda at: _holding(run, feature, shown[at].word))
    return View("Words", (bars, Line(note, "muted")), (link,))


def _holding(run: RunContext[Result], feature: str, word: str) -> Rows:
    def find() -> RowSet:
        problem, whole_word = run.stored.problem(), re.compile(rf"\b{re.escape(word)}\b")
        rows = np.sort(problem.train)
        texts = problem.table.frame[feature].take(rows).fillna("").tolist()
        holds = [bool(whole_word.search(text.lower())) for text in texts]
        return RowSet(problem.table, rows[holds], first_columns=(*run.result.target, feature))

    return Rows(f'Training rows with "{word}" in {feature}', find)
