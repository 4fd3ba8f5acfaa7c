"""The `foldwise` command: its subcommands, and how errors are reported."""

from __future__ import annotations

import atexit
import os
import sys
from collections import UserDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any, NoReturn

import click
from click.shell_completion import CompletionItem

from foldwise.cli.printing import discard, note
from foldwise.datasets.location import without_password
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.errors import FoldwiseError, suggest
from foldwise.gc_tuning import exempt_imports_from_gc
from foldwise.registry import BUILT_IN, SUPERVISED, analysis_names

INTERRUPTED = 130
_COMMANDS = {
    "open": "open:open_app",
    "describe": "describe:describe",
    "save": "save:save",
    "train": "train:train",
    "compare": "compare:compare",
    "auto": "train:auto",
    "show": "show:show",
    "predict": "predict:predict",
    "explain": "explain:explain",
    "export": "export:export",
    "score": "monitor:score",
    "drift": "monitor:drift",
    "retrain": "train:retrain",
    "runs": "runs:runs",
    "cancel": "runs:cancel",
    "skip": "runs:skip",
    "resume": "train:resume",
    "rename": "runs:rename",
    "delete": "runs:delete",
    "models": "listing:models",
    "samples": "listing:samples",
    "demo": "demo:demo",
    "completion": "listing:completion",
}
_HEADINGS = {
    "open": "Look at a table",
    "train": "Start a run",
    "show": "Use a run",
    "runs": "Manage runs",
    "models": "Find out more",
}
"""The sections of `--help`, by the first command of each."""


class Commands(UserDict[str, Any]):
    """Our commands and one for each analysis. Each is imported only once it is asked for."""

    def __iter__(self) -> Iterator[str]:
        names = list(self.data)
        at = names.index("show")
        return iter(dict.fromkeys([*names[:at], *_other_analyses(), *names[at:]]))

    def __contains__(self, name: object) -> bool:
        return name in self.data or name in _other_analyses()

    def __getitem__(self, name: str) -> Any:
        if name in self.data or name not in self:
            return resolve_name(f"foldwise.cli.{self.data[name]}")
        try:
            return resolve_name("foldwise.cli.train:analysis_command")(name)
        except FoldwiseError as error:
            raise click.UsageError(str(error)) from None


def _other_analyses() -> list[str]:
    return [name for name in analysis_names() if name != SUPERVISED]


class Root(click.Group):
    """A group in which anything but a command's name opens the app."""

    def __call__(self, *args: Any, **settings: Any) -> Any:
        """Run as the whole of this process."""
        if args or settings:  # called by another program, which may go on afterwards
            return super().__call__(*args, **settings)
        exempt_imports_from_gc()
        codes: list[object] = []
        atexit.register(_end_at_once, codes)  # the first to be registered is the last to run
        try:
            return super().__call__()
        except SystemExit as ending:
            codes.append(ending.code)
            raise

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = [without_password(word) for word in args]  # A usage error may quote any of them.
        if self._is_own(ctx, args[0]) if args else ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        if args and _is_unknown_word(args[0]) and not ctx.resilient_parsing:
            hint = suggest(args[0], [*self.commands, *SAMPLES])
            ctx.fail(f'"{args[0]}" is not a command, file or sample. {hint}')
        return super().parse_args(ctx, ["open", *args])

    def _is_own(self, ctx: click.Context, word: str) -> bool:
        if word in (*_COMMANDS, *ctx.help_option_names, "--version"):
            return True
        # Opening a file does not wait for the search for other packages' analyses.
        is_file = word in SAMPLES or os.path.lexists(word)
        return (word in BUILT_IN or not is_file) and word in self.commands

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands in sections, each with its whole first sentence."""
        width = max(map(len, self.commands))
        sections: dict[str, list[tuple[str, str]]] = {}
        for name, command in self.commands.items():
            if name in _HEADINGS:
                rows = sections[_HEADINGS[name]] = []
            rows.append((name.ljust(width), command.get_short_help_str(sys.maxsize)))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from foldwise.cli.flags import complete_file  # slow, until collection is held off

        return super().shell_complete(ctx, incomplete) or complete_file(ctx, None, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        with _reporting_errors():
            super().invoke(ctx)
            sys.stdout.flush()


@click.group(
    "foldwise",
    cls=Root,
    commands=Commands(_COMMANDS),
    subcommand_metavar="[FILE | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="foldwise", message="foldwise %(version)s")
def main() -> None:
    """Classical machine learning on tables, in the terminal.

    \b
      foldwise data.csv                     open a table in the app
      foldwise train iris --target species  train a model on a sample

    FILE is a path, - for standard input, a PostgreSQL URL or a sample's name. A command's RUN is a
    run's id, a unique start of one, its name, or "last". `foldwise COMMAND --help` gives the flags.
    """


def _end_at_once(codes: list[object]) -> None:
    """End with the command's exit code, without the time that freeing every module takes."""
    if codes and isinstance(code := codes[0], int):
        with suppress(OSError, ValueError, AttributeError):  # Python reports a broken stream
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)


def _is_unknown_word(word: str) -> bool:
    return word.isalpha() and word not in SAMPLES and not os.path.lexists(word)


@contextmanager
def _reporting_errors() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit, click.Abort):
        raise
    except BrokenPipeError:
        discard(sys.stdout)  # the reader, such as `head`, has closed the pipe
    except KeyboardInterrupt:
        _exit("Interrupted.", INTERRUPTED)
    except FoldwiseError as error:
        _exit(f"Error: {error}", error.exit_code)
    except OSError as error:
        discard(sys.stdout)
        _exit(f"Error: {error.filename or 'Cannot go on'}: {error.strerror or error}.", 1)
    except MemoryError:
        _exit("Error: This machine ran out of memory. Try fewer rows, with --sample N.", 1)
    except Exception as error:  # noqa: BLE001 - a bug, whose message may hold the user's data
        from foldwise.runs.store.root import Store
        from foldwise.tui.crash import report_crash

        _exit(report_crash(error, Store().root), 1)


def _exit(message: str, code: int) -> NoReturn:
    note(message)
    sys.exit(code)
