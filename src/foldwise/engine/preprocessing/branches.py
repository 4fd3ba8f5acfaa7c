"""The branches of the pipeline's ColumnTransformer, one for each kind of column."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from foldwise.codegen.call import Call, Name, call
from foldwise.datasets.reading import Kind
from foldwise.engine.models.entry import InputNeeds, Model
from foldwise.engine.preprocessing.magnitudes import differ_widely, loses_precision, sampled
from foldwise.engine.preprocessing.transforms import (
    function_step,
    resolve_transform,
    scaler,
    transform_steps,
)
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Preparation, Task
from foldwise.errors import InputError

MAX_WORDS = 5000
MAX_DENSE_WORDS = 300
"""The vocabulary of a model that cannot take a sparse matrix."""
MAX_DENSE_CELLS = 100_000_000
SPARSE_ROWS = 10_000
SPARSE_DENSITY = 0.5
"""With this many rows and no larger a share of nonzero cells, some models are quicker if sparse."""
CALENDAR = ("year", "month", "day", "day_of_week")
_CHARACTER_NGRAMS = {"analyzer": "char_wb", "ngram_range": (1, 3)}
_UNSPACED_SCRIPTS = "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]{2}"
"""Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese."""

Step: TypeAlias = tuple[str, Call]
Branch: TypeAlias = tuple[str, Call | str, Any]
Key = TypeVar("Key", bound=Hashable)

_STRATEGIES = {"median": "median", "mean": "mean", "mode": "most_frequent", "constant": "constant"}


def chain(steps: Sequence[Step]) -> Call | str:
    """Return the steps as one transformer."""
    if len(steps) > 1:
        return call("sklearn.pipeline:Pipeline", list(steps))
    return steps[0][1] if steps else "passthrough"


def _grouped(columns: Sequence[Any], key: Callable[[Any], Key]) -> dict[Key, list[Any]]:
    groups = defaultdict(list)
    for column in columns:
        groups[key(column)].append(column)
    return groups


def _numbered(name: str, parts: Sequence[tuple[Call | str, Any]]) -> list[Branch]:
    return [(f"{name}_{i + 1}" if i else name, *part) for i, part in enumerate(parts)]


@dataclass(frozen=True, eq=False)
class Branches:
    """Builds the ColumnTransformer branches for a problem, an estimator and its options."""

    problem: BaseProblem
    model: InputNeeds
    steps: Preparation
    centres: bool = True
    """Whether scalers may centre, which they must not for a model with no intercept."""

    def of_kind(self, *kinds: Kind) -> list[str]:
        """Return the features of these kinds."""
        columns = self.problem.table.columns
        return [name for name in self.problem.features if columns[name].kind in kinds]

    @cached_property
    def numbers(self) -> list[str]:
        return self.of_kind(Kind.NUMERIC, Kind.EMPTY)

    @cached_property
    def categories(self) -> list[str]:
        return self.of_kind(Kind.CATEGORY, Kind.BOOLEAN)

    @cached_property
    def coded(self) -> bool:
        """Whether the model gets categories as codes, in its first columns."""
        if self.model.categories != "either":
            return self.model.categories == "codes"
        steps = self.steps
        return not (steps.encode.default or steps.encode.columns or steps.selects or steps.pca)

    @cached_property
    def sparse(self) -> bool:
        """Whether the output is sparse, because of text or many levels."""
        # After SMOTE the categories are still to be encoded, and no encoder takes sparse codes.
        if not self.model.sparse or (self.steps.resample == "smote" and self.categories):
            return False
        if 0 < (self.steps.pca or 0) < 1:  # PCA with a variance share needs dense input
            return False
        if self.of_kind(Kind.TEXT):
            return True
        levels = 0 if self.coded else sum(map(self.levels, self.categories))
        rows, steps = len(self.problem.train), self.steps
        if self.model.prefers_sparse and rows >= SPARSE_ROWS and not (steps.selects or steps.pca):
            others = self.numeric_terms + len(CALENDAR) * len(self.of_kind(Kind.DATE))
            if others + len(self.categories) <= SPARSE_DENSITY * (others + levels):
                return True
        return levels * rows > MAX_DENSE_CELLS

    @cached_property
    def numeric_terms(self) -> int:
        """The number of columns that the numeric features become."""
        degree = self.steps.poly or 1
        return (math.comb(len(self.numbers) + degree, degree) - 1) * ((self.steps.splines or 0) + 1)

    def levels(self, name: str) -> int:
        """Return about how many columns a category becomes."""
        if self.coded or self.steps.encode.of(name, "onehot") != "onehot":
            return 1
        return min(self.problem.level_counts[name], self.model.most_levels)

    def calendar(self) -> list[str]:
        """Return the parts that dates are split into."""
        dates = (self.problem.table.frame[name] for name in self.of_kind(Kind.DATE))
        timed = any(date.iloc[self.problem.train].dt.hour.max() > 0 for date in dates)
        return [*CALENDAR, "hour"] if timed else list(CALENDAR)

    def for_numbers(self, reduction: Sequence[Step] = ()) -> list[Branch]:
        """Return the branches of the numeric features, ending in `reduction`."""
        groups = _grouped(self.numbers, self._treatment)
        joint: list[Step] = []
        if self.steps.prune_correlated:
            pruner = "foldwise.engine.estimators.pruning:CorrelationPruner"
            joint.append(("prune", call(pruner, threshold=self.steps.prune_correlated)))
        if (self.steps.poly or 1) > 1:
            expansion = "sklearn.preprocessing:PolynomialFeatures"
            joint.append(("poly", call(expansion, self.steps.poly, include_bias=False)))
        if self.steps.splines:
            curves = "sklearn.preprocessing:SplineTransformer"
            shape = {"knots": "quantile", "include_bias": False}
            joint.append(("splines", call(curves, self.steps.splines, **shape)))

        # Scale after the joint steps, unless the columns have different scalers.
        scales = {scale for _, _, scale in groups}
        last = joint and len(scales) == 1
        after = [*joint, *(self._scale(*scales) if last else []), *reduction]
        parts = [
            ([*self._filled(shape, fill), *([] if last else self._scale(scale))], names)
            for (shape, fill, scale), names in groups.items()
        ]
        if len(parts) == 1:
            return [("numbers", chain([*parts[0][0], *after]), self.numbers)]
        branches = _numbered("numbers", [(chain(steps), names) for steps, names in parts])
        if not (branches and after):
            return branches
        each = ("each", call("sklearn.compose:ColumnTransformer", branches))
        return [("numbers", chain([each, *after]), self.numbers)]

    def for_dates(self) -> list[Branch]:
        """Return the branch that turns dates into calendar numbers."""
        if not (dates := self.of_kind(Kind.DATE)):
            return []
        parts = [
            (part, function_step("pandas:DataFrame.apply", func=call("operator:attrgetter", path)))
            for part in self.calendar()
            for path in [f"dt.{part}"]
        ]
        union = ("calendar", call("sklearn.pipeline:FeatureUnion", parts))
        scale = self.steps.scale.default or self._usual_scale
        return [("dates", chain([union, *self._impute("median"), *self._scale(scale)]), dates)]

    def for_words(self, reduction: Sequence[Step] = ()) -> list[Branch]:
        """Return a TF-IDF branch for each text feature, ending in `reduction`."""
        words = MAX_WORDS if self.sparse else MAX_DENSE_WORDS
        blank = ("blank", function_step("pandas:Series.fillna", value=""))
        parts = []
        for name in self.of_kind(Kind.TEXT):
            terms = _CHARACTER_NGRAMS if self._lacks_spaces(name) else {}
            tfidf = call(
                "sklearn.feature_extraction.text:TfidfVectorizer", max_features=words, **terms
            )
            parts.append((chain([blank, ("tfidf", tfidf), *reduction]), name))
        return _numbered("words", parts)

    def _lacks_spaces(self, name: str) -> bool:
        """Return whether much of a text column is in a script that puts no spaces between words."""
        rows = self.problem.train
        cells = self.problem.table.frame[name].iloc[rows[:: len(rows) // 500 + 1]].dropna()
        return bool(10 * cells.str.contains(_UNSPACED_SCRIPTS).sum() > len(cells))

    def for_categories(self) -> list[Branch]:
        """Return the branches that encode the categories."""
        if self.coded:
            return self.as_codes()
        groups = _grouped(
            self.categories, lambda name: (self._fills_by_mode(name), self._encoding(name))
        )
        parts = [
            (chain([*_fill_level(fill), *self._encode(*encoding)]), columns)
            for (fill, encoding), columns in groups.items()
        ]
        return _numbered("categories", parts)

    def as_codes(self) -> list[Branch]:
        """Return the branches that turn each category into integer codes."""
        as_nan = self.model.missing_levels and self.steps.resample != "smote"
        missing = Name("numpy:nan") if as_nan else self.model.most_levels
        groups = _grouped(self.categories, self._fills_by_mode)
        parts = [
            (chain([*_fill_level(fill), ("encode", self._ordinal_encoder(missing))]), columns)
            for fill, columns in groups.items()
        ]
        return _numbered("categories", parts)

    def from_codes(self) -> list[Branch]:
        """Return the branches that encode the columns that `as_codes` made."""
        names = [name for _, _, columns in self.as_codes() for name in columns]
        groups = _grouped(range(len(names)), lambda position: self._encoding(names[position]))
        parts = [(chain(self._encode(*how)), positions) for how, positions in groups.items()]
        return _numbered("categories", parts)

    @cached_property
    def _usual_scale(self) -> str:
        by_distance = self.steps.pca or self.steps.resample == "smote"
        return "standard" if self.model.scales or by_distance else "none"

    @cached_property
    def _pooling(self) -> dict[str, int]:
        """The encoders' `max_categories`, set only when needed because it slows them down."""
        most = max(self.problem.level_counts.values(), default=0) + 1  # missing is a level too
        limit = self.model.most_levels
        return {"max_categories": limit} if most >= limit else {}

    def _treatment(self, name: str) -> tuple[str, str | None, str]:
        steps = self.steps
        shape = resolve_transform(self.problem, name, steps.transform.of(name, "none"))
        fill = steps.impute.columns.get(name) or steps.impute.default
        fill = None if fill == "drop" else fill  # A row to predict is never dropped.
        if fill is None and not self._keeps_missing(name):
            fill = "median"
        usual = self._usual_scale
        if usual == "none" and loses_precision(sampled(self.problem, name)):
            usual = "standard"
        scale = steps.scale.of(name, usual)
        return shape, fill, "standard" if scale == "none" and self._must_scale else scale

    @cached_property
    def _must_scale(self) -> bool:
        """Whether linear regression needs scaled features to avoid losing terms to rounding."""
        if self.model.name != "linear" or self.steps.pca:
            return False
        columns = (sampled(self.problem, name) for name in self.numbers)
        return (self.steps.poly or 1) > 1 or differ_widely(columns)

    def _scale(self, how: str) -> list[Step]:
        return [("scale", scaler(how, centres=self.centres))] if how != "none" else []

    def _keeps_missing(self, name: str) -> bool:
        steps = self.steps
        needs_all = (
            (steps.poly or 1) > 1
            or steps.splines
            or steps.selects
            or steps.pca
            or steps.missing_indicator
        )
        if not self.model.accepts_missing or needs_all or steps.resample == "smote":
            return False
        column = self.problem.table.frame[name]
        if not column.iloc[self.problem.train].hasnans:
            return True
        # Histogram boosting fails on a column that is empty in a fold.
        return bool(self.problem.count_codes(column.notna().to_numpy(), 2)[:, 1].min() > 2)

    def _filled(self, shape: str, fill: str | None) -> list[Step]:
        """Return the transform and the imputer. A fitted transform must come second."""
        if shape == "yeo-johnson":
            return [*self._impute(fill), *transform_steps(shape)]
        return [*transform_steps(shape), *self._impute(fill)]

    def _impute(self, how: str | None) -> list[Step]:
        if how is None:
            return []
        imputer = call("sklearn.impute:KNNImputer")
        if how != "knn":
            imputer = call("sklearn.impute:SimpleImputer", strategy=_STRATEGIES[how])
        flags = {"add_indicator": True} if self.steps.missing_indicator else {}
        keywords = imputer.keywords | flags | {"keep_empty_features": True}
        return [("impute", replace(imputer, keywords=keywords))]

    def _fills_by_mode(self, name: str) -> bool:
        """Return whether a category's missing values get the mode, instead of their own level."""
        asked = self.steps.impute.columns.get(name)
        if asked in ("median", "mean", "knn"):
            raise InputError(f'"{name}" is a category: use mode or constant.', "impute")
        return self.steps.impute.of(name, "constant") == "mode"

    def _encoding(self, name: str) -> tuple[str, str]:
        how = self.steps.encode.of(name, "onehot")
        return how, "none" if how == "onehot" else self.steps.scale.of(name, self._usual_scale)

    def _encode(self, how: str, scale: str) -> list[Step]:
        if how == "ordinal":
            encoder = self._ordinal_encoder(missing=-1)
        elif how == "target":
            encoder = self._target_encoder()
        else:
            encoder = call(
                "sklearn.preprocessing:OneHotEncoder",
                handle_unknown="infrequent_if_exist",
                **self._pooling,
                sparse_output=self.sparse,
            )
        return [("encode", encoder), *self._scale(scale)]

    def _ordinal_encoder(self, missing: Name | int) -> Call:
        return call(
            "sklearn.preprocessing:OrdinalEncoder",
            handle_unknown="use_encoded_value",
            unknown_value=-1,
            encoded_missing_value=missing,
            **self._pooling,
        )

    def _target_encoder(self) -> Call:
        raise InputError("Target encoding needs a target. Use onehot or ordinal.", "encode")


@dataclass(frozen=True, eq=False)
class ModelBranches(Branches):
    """The branches of a supervised model, which may also use the target."""

    problem: Problem
    model: Model
    pairs: int = 0
    """The number of pair features to add."""

    def _target_encoder(self) -> Call:
        problem = self.problem
        if problem.task is Task.MULTILABEL:
            raise InputError("Target encoding needs one target. Use onehot or ordinal.", "encode")
        regression = problem.task is Task.REGRESSION
        kind = "StratifiedKFold" if problem.rarest >= 5 else "KFold"
        if (folds := min(5, problem.fewest_rows)) < 2:
            raise InputError("There are too few rows for target encoding. Use onehot.", "encode")
        seed = problem.spec.seed
        cv = call(f"sklearn.model_selection:{kind}", folds, shuffle=True, random_state=seed)
        target = {"target_type": "continuous"} if regression else {}
        return call("sklearn.preprocessing:TargetEncoder", **target, cv=cv)


def _fill_level(commonest: bool) -> list[Step]:
    imputer = call(
        "sklearn.impute:SimpleImputer", strategy="most_frequent", keep_empty_features=True
    )
    return [("impute", imputer)] if commonest else []
