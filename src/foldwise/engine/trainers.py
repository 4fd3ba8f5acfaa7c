"""How a supervised run gets its model: one catalogue model with its search, or auto's blend.

All that differs between the two is behind `Trainer`. The fitting code is imported only when a run
is trained, since the app checks options and estimates costs without it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from foldwise.engine.alert import Alert
from foldwise.engine.models.catalogue import AUTO, DEFAULT_BUDGET
from foldwise.engine.problem.problem import Problem
from foldwise.engine.training.cost import CostEstimate, check_search_cost, search_cost
from foldwise.engine.training.model_options import check_model_options
from foldwise.engine.units import Runner
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.training.build_result import Trained
    from foldwise.engine.training.train import OnScored


class Trainer(Protocol):
    def check(self, problem: Problem) -> tuple[dict[str, str], list[Alert]]:
        """Refuse unsuitable options. Return why others have no effect, and any further alerts."""

    def estimate(self, problem: Problem) -> CostEstimate: ...

    def check_cost(self, problem: Problem) -> None: ...

    def train(
        self, problem: Problem, runner: Runner, defer: bool, on_scored: OnScored | None
    ) -> Trained: ...


class _OneModel:
    check = staticmethod(check_model_options)
    estimate = staticmethod(search_cost)
    check_cost = staticmethod(check_search_cost)

    def train(
        self, problem: Problem, runner: Runner, defer: bool, on_scored: OnScored | None
    ) -> Trained:
        from foldwise.engine.training.train import train_model

        return train_model(problem, runner, defer=defer, on_scored=on_scored)


class _Auto:
    def check(self, problem: Problem) -> tuple[dict[str, str], list[Alert]]:
        spec = problem.spec
        if spec.params or spec.grid or spec.search or spec.nested:
            option = "params" if spec.params else "grid" if spec.grid else "search"
            message = "auto chooses its own parameters. To set or search them, name a model."
            raise InputError(message, option)
        if spec.self_train or spec.preparation.subset_search:
            option = "self_train" if spec.self_train else "select_by"
            raise InputError(f"--{option.replace('_', '-')} needs one model. Name a model.", option)
        if spec.cv in ("loo", "holdout"):
            raise InputError(
                "auto needs several folds to weigh its blend on. Use --cv kfold.", "cv"
            )
        return {}, []

    def estimate(self, problem: Problem) -> CostEstimate:
        seconds = problem.spec.budget or DEFAULT_BUDGET
        return CostEstimate(fits=0, seconds=seconds, columns=0, memory=0)

    def check_cost(self, problem: Problem) -> None:
        """The budget bounds the cost."""

    def train(
        self, problem: Problem, runner: Runner, defer: bool, on_scored: OnScored | None
    ) -> Trained:
        from foldwise.engine.auto.train import train_auto

        return train_auto(problem, runner)


def trainer_for(model: str) -> Trainer:
    return _Auto() if model == AUTO else _OneModel()


def estimate(problem: Problem) -> CostEstimate:
    """Return the rough cost of the whole run."""
    return trainer_for(problem.model).estimate(problem)


def check_cost(problem: Problem) -> None:
    """Raise an InputError if the run cannot fit in memory, or a CostlyError if it needs --yes."""
    trainer_for(problem.model).check_cost(problem)


def train_and_evaluate(
    problem: Problem, runner: Runner, *, defer: bool = False, on_scored: OnScored | None = None
) -> Trained:
    """Return the trained run. With `defer`, the final fit may wait until it is needed."""
    return trainer_for(problem.model).train(problem, runner, defer, on_scored)
