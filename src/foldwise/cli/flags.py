"""Arguments and flags that several commands share, most of them made from `OPTIONS`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.option_types import Switch
from foldwise.engine.options import OPTIONS, Option, make_spec, options_for, read_spec_file, request
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError
from foldwise.registry import SUPERVISED

F = TypeVar("F", bound=Callable[..., Any])

READING = tuple(name for name, option in OPTIONS.items() if option.group == "Reading")
RECIPE = tuple(name for name, option in OPTIONS.items() if option.group == "Recipe")


class Flag(click.Option):
    """The flag of one of a spec's options."""

    def __init__(self, *args: Any, option: Option, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.option = option


class Command(click.Command):
    """A command whose help lists the spec's flags under their groups."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let a switch be followed by scikit-learn's word for it: `--class-weight balanced`."""
        options = (param.option for param in self.params if isinstance(param, Flag))
        spelled = {(o.flag, o.shape.word) for o in options if isinstance(o.shape, Switch)}
        kept = [arg for before, arg in pairwise(["", *args]) if (before, arg) not in spelled]
        return super().parse_args(ctx, kept)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx)):
                title = param.option.group if isinstance(param, Flag) else "Options"
                sections.setdefault(title, []).append(record)
        # Most tables need no flags for reading or shaping, so those come last.
        for title in sorted(sections, key=lambda title: title in ("Reading", "Recipe")):
            with formatter.section(title):
                formatter.write_dl(sections[title], col_max=24)


def spec_flags(
    names: Iterable[str] | None = None, *, but: Iterable[str] = (), analysis: str = SUPERVISED
) -> Callable[[F], F]:
    """Give a command a flag for each option, or each named one. It gets them as keywords."""
    options = options_for(analysis)
    chosen = set(options if names is None else names) - set(but)

    def decorate(command: F) -> F:
        for option in reversed(list(options.values())):
            if option.name in chosen:
                command = _flag(option)(command)
        return command

    return decorate


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return the flags that were typed, so that the others keep a spec file's values."""
    return {name: value for name, value in flags.items() if value not in (None, ())}


def spec_of(spec_file: str | None, flags: Mapping[str, Any], analysis: str | None = None) -> Spec:
    """Return the spec in the file, if there is one, changed by the flags that were typed."""
    spec = read_spec_file(spec_file, analysis) if spec_file else make_spec({"analysis": analysis})
    return request(spec, given(flags))


def _flag(option: Option) -> Callable[[F], F]:
    shape, default = option.shape, option.default
    declare = partial(click.option, cls=Flag, option=option)
    if isinstance(shape, Switch):
        flag = f"{option.flag}/{shape.off}" if shape.off else option.flag
        return declare(flag, option.name, is_flag=True, default=None, help=option.help)
    usual = f" [default: {default}]" if isinstance(default, int | float | str) else ""

    def complete(ctx: object, param: object, start: str) -> list[str]:
        return _complete(shape.choices, ctx, param, start)

    return declare(
        option.flag,
        option.name,
        metavar=shape.metavar,
        multiple=shape.repeats,
        help=option.help + usual,
        shell_complete=complete_file if shape.metavar.startswith("FILE") else complete,
    )


def _complete(words: Iterable[str], ctx: object, param: object, start: str) -> list[str]:
    return [word for word in words if word.startswith(start)]


def complete_file(ctx: object, param: object, start: str) -> list[CompletionItem]:
    """Complete a sample's name if no path matches. Otherwise let the shell complete paths."""
    from glob import escape, glob

    is_path = not start or glob(f"{escape(start)}*")  # noqa: PTH207 - it may be absolute
    samples = [] if is_path else _complete(SAMPLES, ctx, param, start)
    return [CompletionItem(name) for name in samples] or [CompletionItem(start, type="file")]


def complete_run(ctx: object, param: object, start: str) -> list[str]:
    from foldwise.runs.store.root import Store

    try:
        return _complete(["last", *(run.id for run in Store().runs())], ctx, param, start)
    except FoldwiseError:
        return []


file_argument = partial(click.argument, "file", shell_complete=complete_file)
run_argument = partial(click.argument, "reference", metavar="RUN", shell_complete=complete_run)
output_option = partial(
    click.option, "--output", "-o", type=click.Path(path_type=Path, readable=False), metavar="OUT"
)
detach_flag = click.option(
    "--detach", is_flag=True, help="Run in the background, and print its id at once."
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
test_flag = click.option(
    "--test", is_flag=True, help="Open the sealed test set. Every look is counted."
)
force_flag = click.option("--force", is_flag=True, help="Replace the output file if it exists.")
ascii_flag = click.option(
    "--ascii", is_flag=True, help="Draw with ASCII only, for fonts without braille."
)
spec_file_flag = click.option(
    "--spec",
    "spec_file",
    metavar="FILE.toml",
    shell_complete=complete_file,
    help="Read the options from a spec file. Flags win over it.",
)
