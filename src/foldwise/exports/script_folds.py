"""The script's last part: the folds, the scores on them and on the test rows, and the search."""

from __future__ import annotations

from functools import cached_property
from textwrap import indent

from foldwise.engine.call import Call, build, call
from foldwise.engine.conclusion import winner_of
from foldwise.engine.metrics import METRICS
from foldwise.engine.preparation import WEIGHT_KEYWORD, recipe
from foldwise.engine.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.splits import Validation
from foldwise.engine.threshold import HOLDOUT_PARTS
from foldwise.engine.units import Candidate
from foldwise.exports.script_rows import column, in_sorted_order, strata
from foldwise.exports.script_scores import Scorer
from foldwise.exports.script_search import grid_of, settings_of
from foldwise.exports.source import Code, Source, literal

_SELECTION = "sklearn.model_selection"
_TRAINING = Code("X_train"), Code("y_train")


class Folds:
    """Writes the validation: by `cross_validate` where that can do it, and else as a loop."""

    def __init__(self, source: Source, problem: Problem, result: Result, scorer: Scorer) -> None:
        self._source, self._problem, self._result, self._scorer = source, problem, result, scorer

    @cached_property
    def by_hand(self) -> bool:
        """Whether the folds need a loop of their own."""
        if self._problem.validation.pooled or self._scorer.chooses_threshold:
            return True
        return self._result.nested and not (self._grid and self._inner_splitter)

    def scores(self) -> str:
        """Return the statements that draw the folds, and print the scores on them."""
        lines = [*self._draw(), *(self._loop() if self.by_hand else self._cross_validate())]
        title = f"Cross-validated, {self._result.validation}:"
        return "\n".join([*lines, *self._scorer.printed(title, "cv_scores")])

    def final_fit(self) -> str:
        """Return the statements that fit the model, and score the test rows if the run has."""
        scorer = self._scorer
        lines = [f"model = pipeline.fit(X_train, y_train{self._weighted('')})"]
        if not len(self._problem.test):
            return lines[0]
        if self.by_hand:
            test = scorer.predict("model", "X_test", by_threshold=True)
            test.append(f"test_scores = pd.Series(score(y_test, {scorer.answer}))")
        else:
            test = ["test_scores = pd.Series(score(model, X_test, y_test))"]
        test += scorer.printed("\nTest set:", "test_scores")
        if self._result.test:
            return "\n".join([*lines, *test])
        sealed = "open_test_set = False  # open it once, when every choice has been made"
        return "\n".join([*lines, sealed, "if open_test_set:", indent("\n".join(test), "    ")])

    def search(self) -> str:
        """Return the statements that print a grid's scores, or nothing if there was no grid."""
        by_grid = self._problem.spec.search in (None, "grid") and not self._result.nested
        if self.by_hand or not by_grid or not self._grid:
            return ""
        search = call(
            f"{_SELECTION}:GridSearchCV",
            Code("pipeline"),
            Code("grid"),
            scoring=Code("score"),
            cv=Code("cv"),
            refit=False,
        )
        groups = f", groups={self._groups}" if self._passes_groups else ""
        shown = literal(f"mean_test_{self._result.metric}")
        return "\n".join(
            [
                self._source.assign("grid", self._grid),
                self._source.assign("search", search),
                f"search.fit(X_train, y_train{groups}{self._weighted('')})",
                'print("\\nSearch:")',
                f'print(pd.DataFrame(search.cv_results_)[["params", {shown}]].to_string())',
            ]
        )

    def _draw(self) -> list[str]:
        source, problem, validation = self._source, self._problem, self._problem.validation
        if self._is_plain(validation):
            return [source.assign("cv", validation.splitters[0])]
        labels = strata(problem, "y_train")
        split = f"split(X_train, {labels}{f', {self._groups}' if self._groups else ''})"
        lines = [
            source.assign("splitters", list(validation.splitters)),
            f"cv = [fold for splitter in splitters for fold in splitter.{split}]",
        ]
        if problem.spec.time and self._times_repeat:
            lines += [
                f"times = {column('train', problem.spec.time)}.to_numpy()",
                "cv = [(fit[times[fit] < times[held[0]]], held) for fit, held in cv]  # no ties",
            ]
        if self._drops_folds(validation):
            has_rows = (
                "y_train.iloc[fit].nunique() > 1" if len(problem.target.labels) else "len(fit)"
            )
            lines.append(f"cv = [(fit, held) for fit, held in cv if {has_rows}]")
        return lines

    def _cross_validate(self) -> list[str]:
        source, weight, lines = self._source, self._problem.spec.weight, []
        model, params = "pipeline", {}
        if weight:
            params[WEIGHT_KEYWORD] = Code(column("train", weight))
        if self._result.nested:
            model, lines = "search", self._nested_search()
            params |= {"groups": Code(self._groups)} if self._groups else {}
        keywords: dict[str, object] = {"cv": Code("cv"), "scoring": Code("score")}
        keywords |= {"groups": Code(self._groups)} if self._passes_groups else {}
        keywords |= {"params": params} if params else {}
        folds = call(f"{_SELECTION}:cross_validate", Code(model), *_TRAINING, **keywords)
        return [
            *lines,
            source.assign("folds", folds),
            'folds = pd.DataFrame(folds).filter(like="test_")',
            'cv_scores = folds.mean().rename(lambda name: name.removeprefix("test_"))',
        ]

    def _nested_search(self) -> list[str]:
        metric = METRICS[self._result.metric]
        sign = "" if metric.higher_is_better else "-"
        search = call(
            f"{_SELECTION}:GridSearchCV",
            Code("pipeline"),
            Code("grid"),
            scoring=Code(f"lambda model, X, y: {sign}score(model, X, y)[{literal(metric.name)}]"),
            cv=self._inner_splitter,
        )
        return [
            "# Each fold runs a search of its own, so its score owes nothing to the choice.",
            self._source.assign("grid", self._grid),
            self._source.assign("search", search),
        ]

    def _loop(self) -> list[str]:
        scorer, clone = self._scorer, self._source.name("sklearn.base:clone")
        folds = "cv"
        if self._is_plain(self._problem.validation):
            folds = f"cv.split(X_train, y_train{f', {self._groups}' if self._groups else ''})"
        lines, head = (
            ["held_out = []"],
            [f"for fit, held in {folds}:", f"model = {clone}(pipeline)"],
        )
        if self._result.nested:
            lines, head = (
                [*self._winners(), *lines],
                [f"for model, (fit, held) in zip(models, {folds}):"],
            )
        body = [
            *head,
            f"model.fit(X_train.iloc[fit], y_train.iloc[fit]{self._weighted('.iloc[fit]')})",
            "X, y = X_train.iloc[held], y_train.iloc[held]",
            *scorer.predict("model", "X", by_threshold=not scorer.chooses_threshold),
            f"held_out.append((y, {scorer.answer}))",
        ]
        lines.append("\n    ".join(body))
        if scorer.chooses_threshold:
            lines += self._thresholds()
        if not self._problem.validation.pooled:
            return [*lines, "cv_scores = pd.DataFrame(score(*fold) for fold in held_out).mean()"]
        joined = f"*map({self._source.name('numpy:concatenate')}, answers)"
        return [
            *lines,
            "actual, *answers = zip(*held_out)  # the folds are too small to score one by one",
            f"cv_scores = pd.Series(score(pd.concat(actual), {joined}))",
        ]

    def _winners(self) -> list[str]:
        """Return the statements that set `models`: what each fold's own search chose."""
        chosen = [Candidate(self._result.model, params) for params in self._result.fold_choices]
        recipes = [recipe(self._problem, candidate) for candidate in chosen]
        lines = ["# What a search within each fold's own training rows chose."]
        if (settings := settings_of(self._pipeline, recipes)) is None:
            return [*lines, self._source.assign("models", recipes)]
        return [
            *lines,
            self._source.assign("chosen", settings),
            "models = [clone(pipeline).set_params(**params) for params in chosen]",
        ]

    def _thresholds(self) -> list[str]:
        lone = len(self._problem.folds) == 1
        part = "part" if lone else "fold"
        cut = f'rows["probability"] >= rows["{part}"].map(thresholds)'
        return [
            f"\n\n{self._scorer.threshold_function()}\n\n",
            "# No row is labelled by a threshold that it helped to choose.",
            "rows = pd.concat(",
            '    pd.DataFrame({"fold": fold, "y": y, "probability": probability})',
            "    for fold, (y, _, probability) in enumerate(held_out)",
            ")",
            *([f'rows["part"] = np.arange(len(rows)) % {HOLDOUT_PARTS}'] if lone else []),
            f'parts = rows.groupby("{part}")',
            "thresholds = {key: choose_threshold(rows.drop(own.index)) for key, own in parts}",
            f"is_positive = {cut}",
            f'rows["predicted"] = {self._scorer.labelled("is_positive")}',
            'held_out = [(f["y"], f["predicted"], f["probability"]) for _, f in rows.groupby("fold")]',
            "threshold = choose_threshold(rows)",
        ]

    def _weighted(self, taken: str) -> str:
        weight = self._problem.spec.weight
        return f", {WEIGHT_KEYWORD}={column('train', weight)}{taken}" if weight else ""

    @property
    def _groups(self) -> str:
        return column("train", self._problem.spec.group) if self._problem.spec.group else ""

    @property
    def _passes_groups(self) -> bool:
        return bool(self._groups) and self._is_plain(self._problem.validation)

    @cached_property
    def _pipeline(self) -> Call:
        return recipe(self._problem, winner_of(self._result))

    @cached_property
    def _grid(self) -> object:
        """What `GridSearchCV` takes to try the run's candidates, or None if it cannot."""
        result = self._result
        if (
            not result.search
            or self._problem.spec.search == "bayes"
            or self._scorer.rule is not None
        ):
            return None
        tried = [Candidate(result.model, result.chosen | trial.params) for trial in result.search]
        return grid_of(self._pipeline, [recipe(self._problem, each) for each in tried])

    @cached_property
    def _inner_splitter(self) -> Call | None:
        """The one splitter that draws the folds inside every fold, if there is one."""
        inner = [self._problem.inner(fold) for fold in range(len(self._problem.folds))]
        alike = all(each.splitters == inner[0].splitters for each in inner)
        plain = all(self._is_plain(each) and not each.pooled for each in inner)
        return inner[0].splitters[0] if alike and plain else None

    @cached_property
    def _times_repeat(self) -> bool:
        time = self._problem.spec.time
        return bool(
            time and not self._problem.table.frame[time].iloc[self._problem.train].is_unique
        )

    def _is_plain(self, validation: Validation) -> bool:
        """Return whether the folds are just what one splitter draws from the labels."""
        if len(validation.splitters) > 1 or not in_sorted_order(self._problem):
            return False
        return not (self._times_repeat or self._drops_folds(validation))

    def _drops_folds(self, validation: Validation) -> bool:
        rows, groups = validation.folds[0].rows, self._problem.splitter.groups
        drawn = (
            build(splitter).get_n_splits(rows, None, None if groups is None else groups[rows])
            for splitter in validation.splitters
        )
        return bool(sum(drawn) > len(validation.folds))
