"""What the form comes to: its cost, its command line, and the fate of each column."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from foldwise.engine.metrics import METRICS
from foldwise.engine.options import command_line
from foldwise.engine.spec import Spec
from foldwise.screens.session.paths import relative_path
from foldwise.text.numbers import count, duration
from foldwise.views.blocks import Grid, View

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

_MOST_COLUMNS = 500
_WORTH_SAYING_SECONDS = 10


def cost_in_words(problem: Problem) -> str:
    """Return the number of fits, and their time if it is more than a moment."""
    from foldwise.engine.trainers import estimate

    cost = estimate(problem)
    parts = [count(cost.fits, "fit")] if cost.fits else []
    if cost.seconds >= _WORTH_SAYING_SECONDS:
        parts.append(f"roughly {duration(float(f'{cost.seconds:.1g}'))} of one core")
    parts += [f"{count(problem.rows.train, 'row')}", f"scored by {METRICS[problem.metric].label}"]
    if problem.rows.left_out:
        parts.append(f"{count(problem.rows.left_out, 'row')} left out")
    return " · ".join(parts)


def command_from_here(spec: Spec) -> str:
    """Return the command that trains the spec from the working folder."""
    file, test_file = (own and relative_path(own) for own in (spec.file, spec.test_file))
    return command_line(replace(spec, file=file, test_file=test_file))


def columns_view(problem: Problem) -> View:
    """Return each column's part in the model, or the reason it has none."""
    parts = dict.fromkeys(problem.spec.target, "target")
    parts |= {name: f"left out: {why}" for name, why in problem.left_out.items()}
    parts |= {name: f"{problem.table.columns[name].kind} feature" for name in problem.features}
    rows = list(parts.items())
    if (more := len(rows) - _MOST_COLUMNS) > 0:
        rows[_MOST_COLUMNS:] = [(f"and {count(more)} more", "")]
    return View("Columns", (Grid(("column", "use"), rows, text_columns=(0, 1), wrap=True),))
