"""An analysis from outside the package: each numeric feature's mean, and its bootstrap spread."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from foldwise.analyses.base import Analysis, Findings, Method, outcomes_of
from foldwise.engine.explanations import explanation
from foldwise.engine.option_types import Label, Number
from foldwise.engine.options import Option
from foldwise.engine.result import RunResult
from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.views.blocks import Grid, View
from foldwise.views.result_view import result_view

DRAWS = Option("draws", "Tally", Number(low=2), "How many resamples to draw.", default=4)
LABEL = Option("label", "Tally", Label("COL"), "A column that is never a feature.")


@dataclass(frozen=True, kw_only=True)
class TallyResult(RunResult):
    centres: dict[str, float]
    spread: float


class Tally(Analysis):
    title = "tally the columns"
    help = "Find each numeric column's centre."
    own_options = (DRAWS, LABEL)
    models = {name: Method(name, name.title(), f"The {name}.") for name in ("mean", "median")}  # noqa: RUF012
    result_type = TallyResult
    metric, lower_is_better = "spread", True

    def perform(self, problem, unit, candidate):
        watch(unit)
        rows = problem.X.iloc[problem.train].select_dtypes("number")
        if unit.fold:
            rows = rows.sample(frac=1, replace=True, random_state=unit.work)
        return Outcome(candidate=candidate, value=rows.agg(candidate.model))

    def run(self, problem, runner):
        import pandas as pd

        spec, model = problem.spec, (Candidate(self.model_of(problem)),)
        units = [Unit((draw,), model, work=spec.seed + draw) for draw in range(DRAWS.of(spec))]
        runner.expect(len(units) + 1)
        *draws, centres = (one.value for one in outcomes_of(runner, [*units, Unit((), model)]))
        draws = pd.DataFrame(draws)
        result = TallyResult(
            **self.shared_fields(problem),
            centres=centres.to_dict(),
            spread=draws.std().max(),
        )
        return Findings(result, {"draws": {"centres": draws.to_numpy()}}, model=centres)

    def apply(self, run, rows):
        return (rows[run.model().index] - run.model()).abs().sum(axis=1).to_frame("distance")

    def script(self, run, source, files):
        from foldwise.exports.script import Section, opening

        code = f'centres = X.select_dtypes("number").{run.header.model}().to_dict()'
        return [*opening(run, source, files), Section("Find the centres.", code)]


@explanation("lowest")
def lowest(run) -> list[float]:
    return run.arrays("draws")["centres"].min(axis=0).tolist()


@result_view("centres", "Centres", "Columns", help="Each centre, and its lowest in any resample.")
def centres_view(run):
    found = zip(run.result.centres.items(), run.explain(lowest), strict=True)
    rows = [(name, f"{centre:.3f}", f"{low:.3f}") for (name, centre), low in found]
    return View("Centres", (Grid(("column", "centre", "lowest"), rows),))


def watch(unit):
    """For tests: log each unit that begins, and hold the third while a file says so."""
    if folder := os.environ.get("TALLY_WATCH"):
        with Path(folder, "begun").open("a") as log:
            log.write(f"{unit.fold}\n")
        while unit.fold == (2,) and Path(folder, "hold").exists():
            time.sleep(0.01)
