"""The commands that list what foldwise comes with."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import get_completion_class

from foldwise.analyses.base import Method
from foldwise.cli import flags
from foldwise.cli.printing import print_json, print_view
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.models.catalogue import AUTO, MODELS
from foldwise.engine.models.entry import CLASSIFICATION, Model, Parameter
from foldwise.engine.option_types import OptionType, write_value
from foldwise.engine.options import OPTIONS
from foldwise.engine.spec import Task
from foldwise.registry import analysis_names, find_analysis

if TYPE_CHECKING:
    from foldwise.views.blocks import View


@click.command()
@click.argument(
    "name",
    required=False,
    shell_complete=lambda ctx, param, start: [name for name in _models() if name.startswith(start)],
)
@flags.json_flag
def models(name: str | None, as_json: bool) -> None:
    """List the models, or the parameters of one."""
    known = _models()
    choices = OptionType("NAME", (*known, AUTO))
    model = known.get(replace(OPTIONS["model"], shape=choices).read(name))
    if as_json:
        print_json(_entry(model) if model else [_entry(each) for each in known.values()])
    else:
        print_view(_parameters_view(model) if model else _models_view())


def _models() -> dict[str, Model | Method]:
    """Return the models of every analysis. If two share a name, the first wins."""
    known: dict[str, Model | Method] = {}
    for analysis in map(find_analysis, analysis_names()):
        known |= {name: model for name, model in analysis.models.items() if name not in known}
    return known


def _entry(model: Model | Method) -> dict[str, Any]:
    return {
        "name": model.name,
        "title": model.title,
        "help": model.help,
        "tasks": model.tasks,
        "available": model.install_command is None,
        "install": model.install_command,
        "parameters": [
            {
                "name": each.name,
                "default": each.default,
                "accepts": each.accepts,
                "tasks": [task for task in model.tasks if task in each.tasks],
                "help": each.help,
            }
            for each in model.parameters
        ],
    }


def _predicts(tasks: tuple[Task, ...]) -> str:
    classes = ["classes"] if set(tasks) & set(CLASSIFICATION) else []
    return ", ".join(classes + (["numbers"] if Task.REGRESSION in tasks else []))


def _models_view() -> View:
    from foldwise.views.blocks import Grid, Line, View

    rows = [
        (model.name, _predicts(model.tasks) or analysis.name, model.title)
        for analysis in map(find_analysis, analysis_names())
        for model in analysis.models.values()
    ]
    missing = [
        Line(f"{model.name} needs a package: {model.install_command}", "info")
        for model in MODELS.values()
        if model.install_command
    ]
    grid = Grid(("model", "predicts", "what it is"), rows, text_columns=(0, 1, 2))
    more = Line("`foldwise models NAME` explains one, and its parameters.", "muted")
    return View("Models", (grid, *missing, more))


def _parameters_view(model: Model | Method) -> View:
    from foldwise.views.blocks import Grid, Line, View

    def explained(parameter: Parameter) -> tuple[str, str, str]:
        tasks = tuple(task for task in model.tasks if task in parameter.tasks)
        only = "" if tasks == model.tasks else f" (for {_predicts(tasks)})"
        meaning = f"{parameter.help} It takes {parameter.accepts}{only}."
        return parameter.name, write_value(parameter.default), meaning

    install = [Line(model.install_command, "warning")] if model.install_command else []
    heading = Line(f"{model.title}. {model.help}")
    rows = [explained(parameter) for parameter in model.parameters]
    grid = Grid(("--param", "default", "meaning"), rows, text_columns=(0, 1, 2), wrap=True)
    return View(model.title, (heading, *install, *([grid] if rows else [])))


@click.command()
@flags.json_flag
def samples(as_json: bool) -> None:
    """List the sample tables, whose names serve as FILE."""
    from foldwise.views.blocks import Grid, View

    if as_json:
        return print_json([asdict(sample) for sample in SAMPLES.values()])
    rows = [(one.name, f"{one.rows:,}", one.target, one.description) for one in SAMPLES.values()]
    grid = Grid(("sample", "rows", "target", "about"), rows, text_columns=(0, 2, 3))
    return print_view(View("Samples", (grid,)))


@click.command()
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that lets a shell complete commands.

    \b
      eval "$(foldwise completion bash)"    in ~/.bashrc; likewise for zsh
      foldwise completion fish | source     in ~/.config/fish/config.fish
    """
    writer = get_completion_class(shell)
    assert writer is not None
    click.echo(writer(ctx.find_root().command, {}, "foldwise", "_FOLDWISE_COMPLETE").source())
