"""Explanations for the app, which reads those that are stored and asks the worker for the rest."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from textual.dom import DOMNode

from foldwise.engine.explanations import Arguments, Explanation
from foldwise.errors import FoldwiseError
from foldwise.runs.jobs import requests
from foldwise.runs.store.run import StoredRun
from foldwise.screens.background import work
from foldwise.views.result_view import RunContext


@dataclass(frozen=True)
class Question:
    """An explanation of a run. Equal questions have the same answer."""

    run: StoredRun
    key: str
    explanation: Explanation[Any] = field(compare=False)
    arguments: Arguments = field(compare=False)


class Unanswered(Exception):
    """Raised through a view that needs what the worker has yet to compute."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.key)
        self.question = question


class Fetcher:
    """Keeps answers, and refusals too, so that a view can be drawn again at any key."""

    def __init__(self, node: DOMNode, on_answer: Callable[[], object]) -> None:
        self._node, self._on_answer = node, on_answer
        self._answers: dict[Question, Any] = {}
        self.pending: dict[Question, requests.Pending[Any]] = {}

    def shown(self, run: StoredRun) -> RunContext:
        """Return the run for views, which raise `Unanswered` for what is not computed yet."""
        result = run.result()

        def fetch(explanation: Explanation[Any], arguments: Arguments) -> Any:
            question = Question(run, explanation.key(result, arguments), explanation, arguments)
            if question not in self._answers:
                stored = run.explanation(explanation.name, arguments)
                if stored is None and explanation.eager(result) and _is_read_only(run):
                    # No worker can start there, and these are cheap and need no model.
                    stored = requests.explain(run, explanation.name, arguments)
                if stored is None:
                    raise Unanswered(question)
                self._answers[question] = stored
            if isinstance(answer := self._answers[question], FoldwiseError):
                raise answer.with_traceback(None)
            return answer

        return RunContext(id=run.id, spec=run.spec, result=result, fetch=fetch)

    def ask(self, question: Question) -> None:
        """Have the worker answer, unless it is at it already."""
        if question in self.pending:
            return
        name, arguments = question.explanation.name, dict(question.arguments)
        pending = requests.ask(question.run, requests.explain, name, arguments)
        self.pending[question] = pending
        answered = partial(self._answered, question, pending)
        work(self._node, pending.result, answered, group=repr(question), failed=answered)

    def cancel(self) -> None:
        """Withdraw every question that is still open."""
        while self.pending:
            self.pending.popitem()[1].cancel()

    def forget(self) -> None:
        """Drop every answer and refusal, so that each is read or asked for again."""
        self._answers.clear()

    def _answered(self, question: Question, pending: requests.Pending[Any], answer: Any) -> None:
        if self.pending.get(question) is pending:
            del self.pending[question]
            self._answers[question] = answer
            self._on_answer()


def _is_read_only(run: StoredRun) -> bool:
    return not os.access(run.root, os.W_OK)
