"""Reading a table and applying its recipe."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import pandas as pd

from foldwise.datasets.kinds.rules import FileLocale, options_within, rules_for
from foldwise.datasets.names import fold, tidy_name
from foldwise.datasets.read import Naming, Source, read_table
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Note, Table
from foldwise.errors import InputError
from foldwise.recipe.derive import derive
from foldwise.recipe.files import absolute, files_in
from foldwise.recipe.join import Joined, check_matches, join, joined_names, with_own_levels
from foldwise.recipe.name import named, renamed, with_aliases, with_headers, wrong_count
from foldwise.recipe.replay import replay
from foldwise.recipe.sample import sample_of, within_share
from foldwise.recipe.shaped import lookups_of, source_of, steps_of, with_step
from foldwise.recipe.spec import Derive, Join, Recipe
from foldwise.recipe.stack import columns_of, read_as_one, stack
from foldwise.text.wording import listed

Frames = Mapping[str, pd.DataFrame]
"""DataFrames that stand for some of a recipe's files."""

_AS_WORDS = " To keep its cells as they are written, add --kind COL=category."


def read_shaped(
    source: Source,
    reading: ReadOptions,
    recipe: Recipe,
    *,
    like: Table | None = None,
    frames: Frames | None = None,
    on_progress: Callable[[float], None] | None = None,
    on_preview: Callable[[Table], None] | None = None,
) -> Table:
    """Return the table in a file, folder or pattern, as the recipe shapes it.

    With `like`, the source is a test file: it gets the steps that made that table, as far as it
    has their columns. The rest is as for `read_table`.

    >>> recipe = Recipe(derive=(Derive("initial", "left(species, 2)"),))
    >>> read_shaped("iris", ReadOptions(), recipe).columns["initial"].categories
    ('se', 've', 'vi')
    """
    parts = read_parts(
        source,
        reading,
        recipe,
        like=like,
        frames=frames,
        on_progress=on_progress,
        on_preview=on_preview,
    )
    table = stack([part for _, part in parts])
    return replay(like, table) if like else shape(table, reading, recipe, frames=frames)


def read_parts(
    source: Source,
    reading: ReadOptions,
    recipe: Recipe,
    *,
    like: Table | None = None,
    frames: Frames | None = None,
    on_progress: Callable[[float], None] | None = None,
    on_preview: Callable[[Table], None] | None = None,
) -> list[tuple[Source, Table]]:
    """Return each file that is to be stacked, with its table under the recipe's names."""
    sources = _expanded(source, {})
    own = len(sources)
    for file in () if like else recipe.append:
        try:
            sources += _expanded(file, frames or {})
        except InputError as error:
            raise InputError(str(error), "append") from None
    if recipe == Recipe() and len(sources) == 1:
        table = read_table(
            sources[0], reading, like=like, on_progress=on_progress, on_preview=on_preview
        )
        return [(sources[0], table)]

    def report(number: int, share: float) -> None:
        if on_progress:
            on_progress((number + share) / len(sources))

    def read(reading: ReadOptions) -> list[Table]:
        parts: list[Table] = []
        earlier = [source_of(like)] if like else []
        for number, each in enumerate(sources):
            progress = partial(report, number)
            if not (before := [*earlier, *parts]):
                parts.append(_read_first(each, reading, recipe, progress, on_preview))
                continue
            known = replace(before[0], columns=columns_of(before))
            try:
                naming = partial(_later_names, known, recipe.rename)
                part = read_table(each, reading, like=known, naming=naming, on_progress=progress)
                if parts and known.columns.keys().isdisjoint(part.columns):
                    raise InputError(
                        f"{part.name} has none of the columns of {parts[0].name}, so they cannot "
                        f"be stacked. Its own are {listed(part.columns, 12)}.",
                        "file",
                    )
            except InputError as error:
                is_appended = number >= own and error.option == "file"
                misfit = error.option == "file" and str(error).startswith('Column "')
                advice = _AS_WORDS * (misfit and not like)
                raise InputError(
                    f"{error}{advice}", "append" if is_appended else error.option
                ) from None
            parts.append(within_share(part, parts, reading.sample) if reading.sample else part)
        if reading.sample and parts[1:]:
            parts = sample_of(parts, reading.sample)
        return parts

    parts = read(reading) if like or any(map(_is_pipe, sources)) else read_as_one(read, reading)
    return list(zip(sources, parts, strict=True))


def shape(
    table: Table, reading: ReadOptions, recipe: Recipe, *, frames: Frames | None = None
) -> Table:
    """Return a table with the recipe's joins and derived columns, in place of any that it has.

    The table must have been read with the same options, names and appended files. A join that
    it already has is not read again.
    """
    earlier, table = table, source_of(table)
    for asked in _in_order(recipe):
        if isinstance(asked, Derive):
            step, values = derive(table, asked, reading)
            table = with_step(table, step, values, {})
        else:
            table = _join(table, asked, reading, recipe, earlier, frames or {})
    if recipe.rename or reading.kind or reading.na or reading.not_na or reading.merge_levels:
        _check_names(table, reading, recipe)
    return table


def read_other(
    file: str, reading: ReadOptions, naming: Naming, frames: Frames
) -> list[tuple[Source, Table]]:
    """Return the parts of a table to join. Only the reading options for columns hold for it."""
    options = ReadOptions(
        na=reading.na, not_na=reading.not_na, kind=reading.kind, merge_levels=reading.merge_levels
    )

    def read(options: ReadOptions) -> list[Table]:
        parts = [_read_named(first, options, naming)]
        for each in rest:
            known = replace(parts[0], columns=columns_of(parts))
            parts.append(read_table(each, options, like=known))
        return parts

    try:
        first, *rest = _expanded(file, frames)
        parts = read_as_one(read, options)
    except InputError as error:
        raise InputError(str(error), "join") from None
    if file in frames:
        parts = [replace(parts[0], name=file)]
    return list(zip((first, *rest), parts, strict=True))


def _expanded(source: Source, frames: Frames) -> list[Source]:
    if not isinstance(source, str | os.PathLike):
        return [source]
    file = os.fspath(source)
    if file in frames:
        return [frames[file]]
    return [source] if (files := files_in(file)) == [file] else list(files)


def _is_pipe(source: Source) -> bool:
    """Return whether a source can be read only once."""
    if not isinstance(source, str | os.PathLike):
        return False
    # Path raises for a name that is too long.
    return source == "-" or (os.path.exists(source) and not Path(source).is_file())  # noqa: PTH110


def _read_named(
    source: Source,
    reading: ReadOptions,
    naming: Naming,
    expected: Sequence[str] = (),
    on_progress: Callable[[float], None] | None = None,
    on_preview: Callable[[Table], None] | None = None,
) -> Table:
    headers: dict[str, str] = {}

    def recorded(header: list[str]) -> list[str]:
        names = naming(header)
        headers.update(zip(names, header, strict=True))
        return names

    table = read_table(
        source,
        reading,
        naming=recorded,
        expected=expected,
        on_progress=on_progress,
        on_preview=on_preview,
    )
    return with_headers(table, headers)


def _read_first(
    source: Source,
    reading: ReadOptions,
    recipe: Recipe,
    on_progress: Callable[[float], None],
    on_preview: Callable[[Table], None] | None,
) -> Table:
    numbered = [f"column_{number}" for number, _ in enumerate(recipe.names, start=1)]
    naming, expected = partial(named, recipe=recipe), [*recipe.names, *numbered]
    table = _read_named(source, reading, naming, expected, on_progress, on_preview)
    if recipe.names and table.layout.positions[-1] >= len(recipe.names):
        raise wrong_count(recipe, table.layout.positions[-1] + 1)
    return with_aliases(table, recipe)


def _later_names(known: Table, rename: Mapping[str, str], names: list[str]) -> list[str]:
    """Rename only the columns that no earlier file had: the others have been matched."""
    unused = {old: new for old, new in rename.items() if new not in known.columns}
    return renamed(names, unused)


def _in_order(recipe: Recipe) -> Iterator[Derive | Join]:
    """Yield joins first, so that expressions can use their columns, unless a key is derived."""
    joins, derives = list(recipe.join), list(recipe.derive)
    while joins or derives:
        waiting = {fold(each.name) for each in derives}
        ready = joins and waiting.isdisjoint(fold(own) for own, _ in joins[0].keys)
        yield joins.pop(0) if ready else derives.pop(0)


def _join(
    table: Table, asked: Join, reading: ReadOptions, recipe: Recipe, earlier: Table, frames: Frames
) -> Table:
    name = f"lookup_{len(lookups_of(table)) + 1}"
    located = asked if asked.file in frames else replace(asked, file=absolute(asked.file))
    notes: list[Note] = []
    other = None
    if step := _reusable(earlier, table, located):
        lookup = lookups_of(earlier)[step.lookup]
    else:
        naming = partial(joined_names, file=asked.file, taken=table.columns, rename=recipe.rename)
        other = stack([part for _, part in read_other(asked.file, reading, naming, frames)])
        step, lookup = join(table, asked, other, name, recipe.rename)
        notes = [
            Note(message=f"{other.name}: {note.message}", option="join")
            for note in other.notes
            if not note.routine
        ]
    values, missed = step.apply(table.frame, {step.lookup: lookup})
    step = with_own_levels(msgspec.structs.replace(step, lookup=name, missed=missed), values)
    check_matches(step, table, other or lookup)
    return with_step(
        table, msgspec.structs.replace(step, asked=located), values, {name: lookup}, notes
    )


def _reusable(earlier: Table, table: Table, asked: Join) -> Joined | None:
    """Return the same join of an earlier table, if its keys and new names still suit."""
    for step in steps_of(earlier):
        if isinstance(step, Joined) and step.asked == asked:
            before, now = earlier.columns, table.columns
            alike = all(name in now and now[name].kind is before[name].kind for name in step.inputs)
            if alike and {*map(fold, step.outputs)}.isdisjoint(map(fold, now)):
                return step
    return None


def _check_names(table: Table, reading: ReadOptions, recipe: Recipe) -> None:
    """Refuse an option that names no column of any step, and so has had no effect."""
    steps = [step for step in steps_of(table) if isinstance(step, Joined)]
    theirs = [name for step in steps for name in step.names.values()]
    names = list(dict.fromkeys([*table.columns, *theirs]))
    for old, new in recipe.rename.items():
        if tidy_name(new) not in names:
            own = table.find(old, "rename")
            raise InputError(f'"{own}" cannot be renamed: give its step the new name.', "rename")
    rules_for(names, reading, FileLocale(), table.name)
    summaries = [name for step in steps for name in step.summaries if name not in theirs]
    if chosen := options_within(reading, summaries).kind:
        name = next(iter(chosen))
        raise InputError(
            f'"{name}" is a summary, and has one kind. Derive another from it.', "kind"
        )
