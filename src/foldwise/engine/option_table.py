"""The options that a `Spec` has a field for, each with its type and its help."""

from dataclasses import dataclass
from typing import Any

from foldwise.engine import option_types as s
from foldwise.engine.models.catalogue import AUTO, MODELS
from foldwise.engine.search.strategies import STRATEGIES
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError
from foldwise.recipe.spec import Derive, Join

TRANSFORMS = ("log", "sqrt", "cbrt", "yeo-johnson", "none")
_COLUMN = s.Label("COL")


def _holder(spec: Spec, name: str) -> object | None:
    """Return the part of a spec that has a field for an option, if any has."""
    parts = (spec, spec.reading, spec.recipe, spec.preparation)
    return next((part for part in parts if name in vars(part)), None)


@dataclass(frozen=True)
class Option:
    name: str
    """The Python keyword and TOML key."""
    group: str
    shape: s.OptionType
    help: str
    default: Any = None

    @property
    def flag(self) -> str:
        return "--param" if self.name == "params" else "--" + self.name.replace("_", "-")

    def of(self, spec: Spec) -> Any:
        """Return this option's value in a spec."""
        if holder := _holder(spec, self.name):
            return getattr(holder, self.name)
        if self.name not in spec.own:
            return self.default
        return None if spec.own[self.name] is None else self.shape.read(spec.own[self.name])

    def read(self, given: Any) -> Any:
        """Return the value for a spec. None and empty text stand for the default."""
        if given is None or (isinstance(given, str) and not given):
            return self.default
        try:
            return self.shape.read(given)
        except InputError as error:
            raise InputError(f"{self.flag}: {error}", self.name) from None

    def arguments(self, value: Any) -> list[str]:
        """Return the command-line arguments that give this value."""
        if isinstance(self.shape, s.Switch):
            return [self.flag if value else self.shape.off or ""]
        return [part for word in self.shape.words(value) for part in (self.flag, word)]


def _group(group: str, /, **options: tuple[s.OptionType, str]) -> dict[str, Option]:
    usual = Spec()
    return {
        name: Option(name, group, *described, default=getattr(_holder(usual, name), name))
        for name, described in options.items()
    }


def _one_of(*choices: str, metavar: str = "") -> s.OptionType:
    return s.OptionType(metavar or "|".join(choices), choices)


def _metrics() -> tuple[str, ...]:
    from foldwise.engine.metrics import RANKING

    return tuple(RANKING)


OPTIONS: dict[str, Option] = {
    **_group(
        "Reading",
        sep=(s.OptionType("CHAR"), "The character between cells."),
        quote=(s.OptionType("CHAR|none"), "The quote character; none reads quotes as text."),
        decimal=(_one_of(".", ","), "The decimal mark."),
        encoding=(s.Label("NAME"), "The text encoding, such as latin-1."),
        sheet=(s.OptionType("NAME"), "The sheet of a workbook, or the key of the rows in JSON."),
        table=(s.OptionType("NAME"), "The table of a database, or the data frame of an R file."),
        query=(s.OptionType("SQL"), "A SELECT statement that gives a database's rows."),
        skip_rows=(s.Number(), "The number of lines above the table."),
        skip_footer=(s.Number(), "The number of rows below the table; 0 keeps totals and notes."),
        keep_subtotals=(s.Switch(), "Read subtotals and titles inside the table as rows of data."),
        header=(s.Switch(off="--no-header"), "Whether the first row holds the names."),
        header_rows=(s.Number(low=1), "The number of rows that are joined into the names."),
        basket_lines=(
            s.Switch(off="--no-basket-lines"),
            "Whether each line is a basket of items, and not a row of columns.",
        ),
        dayfirst=(s.Switch(off="--monthfirst"), "Whether 01/02 is the first of February."),
        na=(s.Texts("[COL=]TOKEN"), "Also read this text as missing, anywhere or in a column."),
        not_na=(s.Texts("[COL=]TOKEN"), "Read this text, such as NA, as a value and not missing."),
        kind=(s.Kinds(), "Set a column's kind instead of guessing it."),
        merge_levels=(s.Names(), "Merge these columns' levels that differ in case or spacing."),
        sample=(s.Number(low=1), "Read only this many rows, drawn from the whole file."),
    ),
    **_group(
        "Recipe",
        names=(s.Names(), "The columns' names, in order, for a file with no header."),
        rename=(s.Renames(), "Give a column another name."),
        append=(
            s.Texts("FILE"),
            "Add the rows of a file, folder or pattern. Columns match by name.",
        ),
        join=(
            s.Steps("FILE:KEY[=ITS_KEY],…", Join.parse),
            "Add the columns of another table, looked up by these keys.",
        ),
        derive=(
            s.Steps("'NAME=SQL'", Derive.parse),
            "Make a column from the others in its row, such as 'total=price * count'.",
        ),
    ),
    **_group(
        "Problem",
        target=(s.Names("COL"), "The column to predict; several yes/no columns for multilabel."),
        task=(_one_of(*map(str, Task)), "Classification or regression, in place of the guess."),
        positive=(s.Label("CLASS"), "Which of two classes is the positive one."),
        order=(s.Names("LOW,HIGH"), "The classes from low to high, for ordinal-logistic."),
        features=(s.Names(), "The columns to learn from. A named column is never left out."),
        drop=(s.Names(), "Columns not to learn from."),
        where=(
            s.Comparisons("'COL>VALUE'"),
            "Keep the rows that pass: = != < <= > >=, and, or, not, or any SQL condition.",
        ),
        fit_where=(
            s.Comparisons("'COL>VALUE'"),
            "Fit only on the rows that pass a condition, but score all rows.",
        ),
        drop_duplicates=(s.Switch(), "Drop duplicate rows, keeping the first."),
        bin_target=(s.Edges(), "Cut a numeric target into classes at these numbers."),
        weight=(_COLUMN, "A column that says how much each row counts, in fits and scores."),
    ),
    **_group(
        "Splits",
        seed=(s.Number(high=2**32 - 1), "The same seed gives the same rows and numbers."),
        test_size=(
            s.RowsOrShare("SHARE|N", whole=False),
            "The share or number of rows sealed as the test set; 0 for none.",
        ),
        test_file=(s.OptionType("FILE"), "A separate file to use as the test set."),
        stratify=(s.Switch(off="--no-stratify"), "Keep the classes' shares in every split."),
        cv=(_one_of("kfold", "repeated", "loo", "holdout"), "How training rows are split."),
        holdout_size=(
            s.RowsOrShare("SHARE|N", low=0.001, whole=False),
            "The share or number of training rows that a holdout scores.",
        ),
        folds=(s.Number(low=2), "The number of cross-validation folds."),
        repeats=(s.Number(low=1, high=1000), "How many times cross-validation is repeated."),
        group=(_COLUMN, "Rows that share this column's value stay on one side of each split."),
        time=(_COLUMN, "Always train on earlier rows by this column, and score later ones."),
        shuffle=(s.Switch(), "Split rows at random, ignoring groups, time and duplicates."),
        nested=(s.Switch(), "Search again inside each fold, so that the score is unbiased."),
    ),
    **_group(
        "Preparation",
        impute=(
            s.PerColumn(choices=("median", "mean", "mode", "constant", "knn", "drop")),
            "What fills a missing value: median, mean, mode, constant (0) or knn (similar rows). "
            "drop leaves its row out.",
        ),
        missing_indicator=(
            s.Switch(),
            "Add a yes/no feature that marks each missing numeric value.",
        ),
        encode=(
            s.PerColumn(choices=("onehot", "ordinal", "target")),
            "How categories become numbers: onehot, ordinal or target.",
        ),
        scale=(
            s.PerColumn(choices=("standard", "minmax", "robust", "none")),
            "How numeric features are scaled: standard, minmax, robust or none.",
        ),
        transform=(
            s.PerColumn(choices=TRANSFORMS),
            "Transform a skewed numeric feature: log, sqrt, cbrt or yeo-johnson.",
        ),
        target_transform=(
            _one_of(*TRANSFORMS),
            "Fit a transformed target. Errors stay in its own units.",
        ),
        poly=(s.Number(low=1, high=30), "Add polynomial features up to this degree."),
        splines=(
            s.Number("KNOTS", low=2, high=100),
            "Expand each numeric feature into splines with this many knots, to fit curves.",
        ),
        prune_correlated=(
            s.Number("R", low=0.01, high=1, whole=False),
            "Drop a numeric feature that correlates this strongly with an earlier one.",
        ),
        select=(s.Number("K", low=1), "Keep the K features most related to the target."),
        select_by=(
            _one_of("score", "forward", "backward", "best-first", "annealing", metavar="HOW"),
            "Select features by the score of each, or search subsets with the model: forward, "
            "backward, best-first or annealing.",
        ),
        pca=(
            s.CountOrShare(low=1),
            "Replace the features by this many principal components, or a share such as 0.95.",
        ),
        resample=(
            _one_of("over", "under", "smote", "none"),
            "Balance the classes among the training rows of each fold.",
        ),
        class_weight=(s.Switch(word="balanced"), "Make each class count equally in the fit."),
    ),
    **_group(
        "Fitting",
        model=(
            s.ModelName(lambda: (*MODELS.data, AUTO), MODELS),
            "The model; logistic or linear if none.",
        ),
        params=(s.Params(), "A parameter of the model, such as C=10."),
        grid=(
            s.SearchGrid(),
            "Values to search: C=0.1,1,10, or a range such as C=0.01..100:5:log.",
        ),
        search=(
            _one_of(*STRATEGIES),
            "How to search the grid, or the model's default grid if there is none. A race drops "
            "poor candidates after a fold or two.",
        ),
        trials=(s.Number(low=1), "How many candidates a random or Bayesian search tries."),
        metric=(s.EntryName(_metrics), "The score that ranks candidates."),
        calibrate=(
            s.Switch(),
            "Correct the probabilities on folds inside each fit, so that 70% means 7 in 10.",
        ),
        self_train=(
            s.Switch(),
            "Also learn from rows with no target, by labelling those that the model is sure of.",
        ),
        threshold=(
            s.Threshold(),
            "The lowest probability that counts as positive: a number, youden, closest, f1, "
            "cost:FP,FN or top:N.",
        ),
        budget=(
            s.Number("SECONDS", low=1, whole=False),
            "The seconds that auto may take; 60 if none.",
        ),
    ),
    **_group(
        "Running",
        name=(s.Label("NAME"), "A name for the run."),
        jobs=(s.Number(low=1, high=4096), "The most cores to use."),
        cluster=(s.Label("ADDRESS"), "A Dask scheduler to fit on."),
        fit_timeout=(
            s.Number("SECONDS", low=0.01, whole=False),
            "Give up on a candidate whose fit takes longer.",
        ),
        yes=(s.Switch(), "Run even if it is estimated to take hours."),
    ),
}
