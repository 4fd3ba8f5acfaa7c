"""Making a spec from the options of any analysis, and writing it back as options.

The form, the command line, spec files and the Python keywords all follow from `options_for`.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from foldwise.datasets.location import beside, check_server, is_url, without_password
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.option_table import OPTIONS as OPTIONS
from foldwise.engine.option_table import Option as Option
from foldwise.engine.spec import Preparation, Spec, Task
from foldwise.errors import InputError, suggest
from foldwise.recipe.spec import Recipe
from foldwise.registry import SUPERVISED, find_analysis

_OF_THE_MODEL = ("model", "params", "grid", "search", "metric")
"""The options that are reset when the analysis changes."""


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
