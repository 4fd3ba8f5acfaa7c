"""The options that a `Spec` has a field for, and reading and writing the options of any analysis.

The form, the command line, spec files and the Python keywords all follow from `options_for`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from foldwise.datasets.location import beside, check_server, is_url, without_password
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine import option_types as s
from foldwise.engine.metrics import RANKING
from foldwise.engine.models.catalogue import AUTO, MODELS
from foldwise.engine.search.strategies import STRATEGIES
from foldwise.engine.spec import Preparation, Spec, Task
from foldwise.errors import InputError, suggest
from foldwise.recipe.spec import Derive, Join, Recipe
from foldwise.registry import SUPERVISED, find_analysis

TRANSFORMS = ("log", "sqrt", "cbrt", "yeo-johnson", "none")
_COLUMN = s.Label("COL")
_OF_THE_MODEL = ("model", "params", "grid", "search", "metric")
"""The options that are reset when the analysis changes."""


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
        model=(s.ModelName((*MODELS.data, AUTO), MODELS), "The model; logistic or linear if none."),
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
        metric=(_one_of(*RANKING, metavar="NAME"), "The score that ranks candidates."),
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


def options_for(analysis: str) -> Mapping[str, Option]:
    """Return the options that an analysis takes, by name."""
    return find_analysis(analysis).options


def _option(spec: Spec, key: str) -> Option:
    name, options = (
        "params" if key == "param" else key.replace("-", "_"),
        options_for(spec.analysis),
    )
    if name not in options:
        of = "" if spec.analysis == SUPERVISED else f" for {spec.analysis}"
        raise InputError(f'There is no option "{key}"{of}. {suggest(name, options)}')
    return options[name]


def change(spec: Spec, options: Mapping[str, Any]) -> Spec:
    """Return the spec with these options replaced. None restores a default.

    `file` and `analysis` count as options. Another analysis keeps the values that it shares.

    >>> change(Spec(), {"folds": "10"}).folds
    10
    """
    options = {key: _without_passwords(given) for key, given in options.items()}
    if "analysis" in options:
        spec = _for_analysis(spec, str(options["analysis"] or SUPERVISED))
    if "file" in options:
        spec = replace(spec, file=None if options["file"] is None else str(options["file"]))
    named = {key: _option(spec, key) for key in options if key not in ("analysis", "file")}
    spec = _with_values(spec, {one.name: one.read(options[key]) for key, one in named.items()})
    return replace(spec, recipe=spec.recipe.with_paths(lambda name: beside(spec.file, name)))


def _without_passwords(given: Any) -> Any:
    if type(given) in (list, tuple):
        return type(given)(map(_without_passwords, given))
    return without_password(given) if type(given) is str else given


def carried_over(before: str, after: str) -> set[str]:
    """Return the options that keep their values when one analysis takes the place of another."""
    shared = options_for(before).keys() & options_for(after).keys() & OPTIONS.keys()
    return shared - set(_OF_THE_MODEL)


def _for_analysis(spec: Spec, analysis: str) -> Spec:
    if analysis == spec.analysis:
        return spec
    values = {name: option.default for name, option in options_for(analysis).items()}
    shared = carried_over(spec.analysis, analysis)
    values |= {one.name: one.of(spec) for one in _chosen(spec) if one.name in shared}
    return _with_values(Spec(analysis=analysis, file=spec.file), values)


def _with_values(spec: Spec, values: dict[str, Any]) -> Spec:
    """Return the spec with each value put where `Option.of` finds it."""
    if values.get("task"):
        values["task"] = Task(values["task"])

    def part(holder: type[ReadOptions | Recipe | Preparation | Spec]) -> dict[str, Any]:
        return {each.name: values.pop(each.name) for each in fields(holder) if each.name in values}

    reading = replace(spec.reading, **part(ReadOptions))
    recipe = replace(spec.recipe, **part(Recipe))
    preparation = replace(spec.preparation, **part(Preparation))
    spec, options = replace(spec, **part(Spec)), options_for(spec.analysis)
    own = {name: None if v is None else options[name].shape.plain(v) for name, v in values.items()}
    return replace(
        spec, reading=reading, recipe=recipe, preparation=preparation, own=spec.own | own
    )


def request(spec: Spec, options: Mapping[str, Any]) -> Spec:
    """Like `change`, but `repeats`, `holdout_size` and `trials` also turn on what they size.

    >>> request(Spec(), {"repeats": 3}).cv, request(Spec(), {"trials": 9}).search
    ('repeated', 'random')
    """
    spec = change(spec, options)
    if options.get("repeats") and spec.cv == "kfold":
        spec = replace(spec, cv="repeated")
    if options.get("holdout_size") and spec.cv == "kfold" and not options.get("cv"):
        spec = replace(spec, cv="holdout")
    if options.get("trials") and not spec.search:
        spec = replace(spec, search="random")
    return spec


def make_spec(options: Mapping[str, Any]) -> Spec:
    """Return the spec for these options, given as typed text or as native values.

    Each value is checked by itself here; `Analysis.setup` checks them against the table and
    each other.

    >>> make_spec({"target": "y", "grid": ["alpha=1,10"]}).grid
    {'alpha': (1, 10)}
    """
    return change(Spec(), options)


def add(spec: Spec, options: Mapping[str, Any]) -> Spec:
    """Like `change`, but a repeatable option is extended instead of replaced."""
    merged = dict(options)
    for key, given in options.items():
        option = _option(spec, key)
        if option.shape.repeats:
            had, new = option.of(spec), option.read(given)
            if isinstance(had, tuple):
                merged[key] = option.shape.plain(dict.fromkeys(had + new))
            elif isinstance(had, dict):
                merged[key] = option.shape.plain(had | new)
            else:
                merged[key] = option.shape.words(had) + option.shape.words(new)
    return change(spec, merged)


def _chosen(spec: Spec) -> list[Option]:
    """Return the options that differ from their defaults, without the sizes of what is off."""
    idle = {"repeats": spec.cv == "kfold", "trials": not spec.search}
    idle["holdout_size"] = spec.cv == "kfold"
    changed = (one for one in options_for(spec.analysis).values() if one.of(spec) != one.default)
    return [option for option in changed if not idle.get(option.name)]


def options_of(spec: Spec) -> dict[str, Any]:
    """Return what differs from the defaults, as plain values that `make_spec` reads back."""
    chosen = {option.name: option.shape.plain(option.of(spec)) for option in _chosen(spec)}
    named = {"analysis": spec.analysis != SUPERVISED and spec.analysis, "file": spec.file}
    return {name: value for name, value in named.items() if value} | chosen


def command_line(spec: Spec) -> str:
    """Return the shell command that runs this spec.

    >>> command_line(make_spec({"file": "my data.csv", "target": "y", "stratify": False}))
    "foldwise train 'my data.csv' --target y --no-stratify"
    """
    import shlex

    command = "auto" if spec.model == AUTO else find_analysis(spec.analysis).command
    options = [option for option in _chosen(spec) if (option.name, command) != ("model", "auto")]
    arguments = [part for option in options for part in option.arguments(option.of(spec))]
    file = spec.file or "-"
    if file.startswith("-") and file != "-":
        file = f"./{file}"
    return shlex.join(["foldwise", command, file, *arguments])


def spec_toml(spec: Spec) -> str:
    """Return the text of a spec file."""
    import tomli_w

    return tomli_w.dumps(options_of(spec))


def read_spec_file(path: str | Path, analysis: str | None = None) -> Spec:
    """Return the spec in a TOML file. The files that it names are relative to its own folder.

    Given an `analysis`, the file is read as a spec for it, and refused if it names another.
    """
    import tomllib

    try:
        options = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the spec {path}: {error.strerror}.", "spec") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a TOML file: {error}.", "spec") from None
    spec = request(Spec(), {"analysis": analysis} | options)
    if analysis not in (None, spec.analysis):
        advice = f"Give it to `foldwise {find_analysis(spec.analysis).command}`."
        raise InputError(f"{path} is a spec for the analysis {spec.analysis}. {advice}", "spec")

    def located(file: str) -> str:
        check_server(file)
        if file in SAMPLES or file == "-" or is_url(file):
            return file
        return str(Path(path).parent / Path(file).expanduser())

    def found(name: str) -> str:
        there = located(name)
        is_file = is_url(there) or Path(there).exists()
        table = name if is_file else beside(spec.file and located(spec.file), name)
        return there if table == name else table

    return replace(spec.with_paths(located), recipe=spec.recipe.with_paths(found))
