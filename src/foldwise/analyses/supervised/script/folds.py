"""The script's last part: the scores on the folds and on the test rows, and the search."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from textwrap import indent

from foldwise.analyses.supervised.script.baseline import (
    all_rows_score,
    baseline_by_hand,
    baseline_metric,
    mean_baseline,
)
from foldwise.analyses.supervised.script.models import (
    Models,
    blend,
    one_pipeline,
    search_arguments,
    weighted,
)
from foldwise.analyses.supervised.script.race import race
from foldwise.analyses.supervised.script.scores import Scorer
from foldwise.analyses.supervised.script.search import grid_of
from foldwise.analyses.supervised.script.splits import draw_folds, groups, inner_splitter, is_plain
from foldwise.analyses.supervised.script.threshold import relabel
from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.engine.metrics import METRICS
from foldwise.engine.preprocessing.pipeline import WEIGHT_KEYWORD, pipeline_call
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.search.strategies import STRATEGIES
from foldwise.engine.threshold_rule import Costs, Top
from foldwise.engine.training.build_result import winner_of
from foldwise.engine.units import Candidate
from foldwise.exports.script import column


class Folds:
    """Writes the validation: by `cross_validate` where that can do it, and else as a loop."""

    def __init__(self, source: Source, problem: Problem, result: Result, scorer: Scorer) -> None:
        self._source, self._problem, self._result, self._scorer = source, problem, result, scorer

    @cached_property
    def by_hand(self) -> bool:
        """Whether the folds need a loop of their own."""
        problem, result = self._problem, self._result
        if result.blend or problem.validation.pooled or problem.spec.calibrate:
            return True
        if (
            result.all_rows
            or problem.spec.self_train
            or search_arguments(problem, result)
            or isinstance(self._scorer.rule, str | Costs | Top)
        ):
            return True
        return result.nested and not (self._grid and inner_splitter(problem))

    @cached_property
    def models(self) -> Models:
        if self._result.blend:
            return blend(self._source, self._problem, self._result)
        return one_pipeline(self._source, self._problem, self._result, by_hand=self.by_hand)

    def scores(self) -> str:
        """Return the statements that draw the folds, and print the scores on them."""
        lines = draw_folds(self._source, self._problem)
        lines += self._loop() if self.by_hand else self._cross_validate()
        lines += self._scorer.printed(f"Cross-validated, {self._result.validation}:", "cv_scores")
        return "\n".join(lines)

    def baseline(self) -> str:
        """Return the statements that print the baseline's score."""
        source, problem, rule = self._source, self._problem, self._result.baseline_rule
        pools_groups = problem.validation.pooled and groups(problem)
        if not rule.is_usual or problem.spec.weight or pools_groups:
            lines = baseline_by_hand(source, problem, rule)
        else:
            lines = mean_baseline(source, problem, self._groups)
        name = baseline_metric(problem)
        printed = f'print(f"\\nBaseline {name}: {{baseline:{self._scorer.digits}}}")'
        return "\n".join([*lines, printed])

    def final_fit(self) -> str:
        """Return the statements that fit the model, and score the test rows if the run has."""
        scorer, lines = self._scorer, self.models.final
        if self._result.all_rows:
            lines = [*lines, *all_rows_score(self._source, self._problem, scorer.digits)]
        if not len(self._problem.test):
            return "\n".join(lines)
        if self.by_hand:
            test = scorer.predict("X_test", by_threshold=True)
            test.append(f"test_scores = pd.Series(score(y_test, {scorer.variables}))")
        else:
            test = ["test_scores = pd.Series(score(model, X_test, y_test))"]
        test += scorer.printed("\nTest set:", "test_scores")
        if self._result.test:
            return "\n".join([*lines, *test])
        sealed = "open_test_set = False  # open it once, when every choice has been made"
        return "\n".join([*lines, sealed, "if open_test_set:", indent("\n".join(test), "    ")])

    def search(self) -> str:
        """Return the statements that print a search's scores, or nothing if it cannot be redone."""
        if self.by_hand or self._result.nested or not self._grid:
            return ""
        if self._result.rounds:
            return race(self._source, self._problem, self._result, self._grid, self._weights)
        search = self._search(scoring=Code("score"), cv=Code("cv"), refit=False)
        by = "".join(f", {name}={value.text}" for name, value in self._groups.items())
        shown = literal(f"mean_test_{self._result.metric}")
        lines = [
            *search,
            f"search.fit(X_train, y_train{by}{weighted(self._problem)})",
            'print("\\nSearch:")',
            f'print(pd.DataFrame(search.cv_results_)[["params", {shown}]].to_string())',
        ]
        return "\n".join(lines)

    def _cross_validate(self) -> list[str]:
        problem, model, lines = self._problem, "pipeline", []
        params = self._weights
        if self._result.nested:
            model, lines = "search", self._nested_search()
            params |= {"groups": Code(by)} if (by := groups(problem)) else {}
        folds = call(
            "sklearn.model_selection:cross_validate",
            *map(Code, (model, "X_train", "y_train")),
            cv=Code("cv"),
            scoring=Code("score"),
            **self._groups,
            **({"params": params} if params else {}),
        )
        return [
            *lines,
            self._source.assign("folds", folds),
            'folds = pd.DataFrame(folds).filter(like="test_")',
            'cv_scores = folds.mean().rename(lambda name: name.removeprefix("test_"))',
        ]

    def _nested_search(self) -> list[str]:
        metric = METRICS[self._result.metric]
        sign = "" if metric.higher_is_better else "-"
        scoring = Code(f"lambda model, X, y: {sign}score(model, X, y)[{literal(metric.name)}]")
        return [
            "# Each fold runs a search of its own, so tuning cannot bias its score.",
            *self._search(scoring=scoring, cv=inner_splitter(self._problem)),
        ]

    def _search(self, **keywords: object) -> list[str]:
        path = "sklearn.model_selection:GridSearchCV"
        search = call(path, Code("pipeline"), Code("grid"), **keywords)
        return [self._source.assign("grid", self._grid), self._source.assign("search", search)]

    def _loop(self) -> list[str]:
        scorer, rule = self._scorer, self._scorer.rule
        body = [
            "X, y = X_train.iloc[held], y_train.iloc[held]",
            *scorer.predict("X", by_threshold=isinstance(rule, float)),
            f"held_out.append((y, {scorer.variables}))",
        ]
        lines = ["held_out = []", *self.models.loop, indent("\n".join(body), "    ")]
        if isinstance(rule, str | Costs | Top):
            lines += relabel(self._source, self._problem, rule)
        if not self._problem.validation.pooled:
            return [*lines, "cv_scores = pd.DataFrame(score(*fold) for fold in held_out).mean()"]
        joined = f"*map({self._source.name('numpy:concatenate')}, outputs)"
        return [
            *lines,
            "actual, *outputs = zip(*held_out)  # the folds are too small to score one by one",
            f"cv_scores = pd.Series(score(pd.concat(actual), {joined}))",
        ]

    @property
    def _weights(self) -> dict[str, Code]:
        """The keyword that `fit` needs, if rows have weights."""
        weight = self._problem.spec.weight
        return {WEIGHT_KEYWORD: Code(column("train", weight))} if weight else {}

    @property
    def _groups(self) -> dict[str, Code]:
        """The keyword that `cv` needs, if it is a splitter of groups."""
        problem, by = self._problem, groups(self._problem)
        return {"groups": Code(by)} if by and is_plain(problem, problem.validation) else {}

    @cached_property
    def _grid(self) -> object:
        """What `GridSearchCV` takes to try the run's candidates, or None if it cannot."""
        problem, result = self._problem, self._result
        # A search ranks by the likelier class, which a threshold in `score` would overrule.
        strategy = STRATEGIES[problem.spec.search or "grid"]
        adaptive = strategy.adaptive and (result.nested or not strategy.races)
        if not result.search or adaptive or self._scorer.rule is not None:
            return None
        tried = [Candidate(result.model, result.chosen | trial.params) for trial in result.search]
        if any(search_arguments(problem, replace(result, chosen=each.params)) for each in tried):
            return None
        recipes = [pipeline_call(problem, candidate) for candidate in tried]
        return grid_of(pipeline_call(problem, winner_of(result)), recipes)
