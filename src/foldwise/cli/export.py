"""`foldwise export`."""

from functools import partial
from pathlib import Path

import click

from foldwise.cli import flags
from foldwise.cli.printing import note, print_json, writing_or_asking
from foldwise.cli.show import run_and_model, with_model
from foldwise.exports import formats


@click.command()
@flags.run_argument()
@click.option(
    "--as",
    "kind",
    type=click.Choice(tuple(formats.FORMATS)),
    required=True,
    help=" ".join(f"{name}: {each.help}" for name, each in formats.FORMATS.items()),
)
@flags.output_option(
    metavar="PATH",
    help="The file to write, or - for standard output. [default: a name made from the run's]",
)
@flags.force_flag
@flags.json_flag
def export(reference: str, kind: str, output: Path | None, force: bool, as_json: bool) -> None:
    """Write a run as a script, notebook, model, report, spec or table."""
    from foldwise.runs.store.root import Store

    run = with_model(Store().find(reference))
    if str(output) == "-":
        click.echo(formats.text_of(run, kind), nl=False)
        return note(f"Exported {run_and_model(run)}.")
    output = output or Path(formats.file_name(run, kind))
    notes = writing_or_asking(partial(formats.export, run, kind, output), force)
    if as_json:
        used = {"run": run.id, "model": run.header.model}
        print_json(used | {"as": kind, "output": str(output), "notes": notes})
    return note("\n".join((f"Wrote {output}.", f"Exported {run_and_model(run)}.", *notes)))
