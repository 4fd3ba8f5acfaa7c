"""Supervised learning as an analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING

from foldwise.analyses.base import Analysis
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.options import OPTIONS
from foldwise.engine.result import Result
from foldwise.engine.spec import Spec

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.problem.problem import Problem


class Supervised(Analysis):
    title = "predict a column"
    help = "Train a model, and score it on folds beside a baseline."
    command = "train"
    options = OPTIONS
    models = MODELS
    needs_target = has_test_set = can_predict = True
    exports = ("script", "notebook", "model", "report", "spec")

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> Problem:
        from foldwise.engine.setup.build_problem import build_problem

        return build_problem(table, spec, test_table)

    def headline(self, result: Result, width: int = 200) -> str:
        from foldwise.analyses.supervised.views.overview import headline

        return headline(result, width)
