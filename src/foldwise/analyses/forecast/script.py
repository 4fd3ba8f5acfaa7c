"""A forecast as a script. It holds the source of `core`, so its numbers are the run's."""

import ast
import inspect
from collections.abc import Sequence
from dataclasses import fields
from importlib import import_module
from typing import Any

from foldwise.analyses.forecast.core.history import BASELINES
from foldwise.analyses.forecast.fitting import forecaster_call
from foldwise.analyses.forecast.options import STATISTICAL
from foldwise.analyses.forecast.problem import ForecastProblem, columns_of
from foldwise.analyses.forecast.result import ForecastResult
from foldwise.codegen.call import Call, call
from foldwise.codegen.source import Source
from foldwise.exports.data_files import DataFile, DataUse
from foldwise.exports.script import Section, passes_all, read_files
from foldwise.recipe.filter import all_of
from foldwise.runs.store.run import StoredRun

_FORECASTING = """\
# statsmodels warns of every slow convergence, and numpy of every series with nothing to score.
warnings.simplefilter("ignore")
fitted = {
    name: np.array([model(history_at(panel, origin)) for origin in origins])
    for name, model in models.items()
}
found = combine(panel, origins, fitted, members, level)"""
_SCORING = """\
def scores(predicted, part):
    return scores_of((predicted - found.actual)[part], found.scale[part])


print("model", scores(found.prediction, scored))
print("baseline", scores(found.models[baseline], scored))"""
_TESTING = """
print("test", scores(found.prediction, -2))"""
_WRITING = """\
times = panel.times[panel.ends[:, None] + np.arange(layout.horizon)]
forecast = pd.DataFrame(
    {
        "series": np.repeat(panel.names, layout.horizon),
        "time": layout.calendar.written(times.ravel()),
        "prediction": found.prediction[-1].ravel(),
        "lower": found.lower[-1].ravel(),
        "upper": found.upper[-1].ravel(),
    }
).drop(columns=[] if layout.series else "series")
print(forecast.to_csv(index=False), end="")"""


def sections(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    problem: ForecastProblem = run.problem()
    result: ForecastResult = run.result()
    weighed = {own.model for own in result.models if own.weight is not None}
    members = [name for name in problem.members if name in weighed]
    fitted = [name for name in members if name not in BASELINES]
    modules = ["periods", "panel", "history"]
    modules += ["statistical"] if set(fitted) & set(STATISTICAL) else []
    modules += ["lags"] if set(fitted) - set(STATISTICAL) else []
    reading = read_files(source, files)
    if problem.spec.where and not files[0].is_copy:
        reading += f"\ndata = data[{passes_all(files[0].table, problem.spec.where)}]"
    layout = _described(problem.layout, calendar=_described(problem.layout.calendar))
    choices = {
        "models": {name: forecaster_call(problem, name, in_script=True) for name in fitted},
        "members": members,
        "baseline": result.baseline.model,
        "level": result.level / 100,
        "origins": problem.all_origins,
        "scored": slice(0, len(problem.origins)),
    }
    chosen = "\n".join(source.assign(name, value) for name, value in choices.items())
    source.add_imports(["import warnings"])
    return [
        *(_module(source, name) for name in (*modules, "combining")),
        Section("Read the table.", reading),
        Section(
            "Make one value of each series and period.",
            f"{source.assign('layout', layout)}\npanel = panel_of(data, layout)",
        ),
        Section("Choose the models and origins. The last origin is the end of the data.", chosen),
        Section("Forecast from each origin.", _FORECASTING),
        Section("Score the past forecasts.", _SCORING + _TESTING * bool(result.test)),
        Section("Print the forecast.", _WRITING),
    ]


def data_used(run: StoredRun) -> DataUse:
    problem: ForecastProblem = run.problem()
    columns, compared = (
        columns_of(problem.layout),
        all_of(problem.table, problem.spec.where).columns,
    )
    return DataUse(columns={*columns, *compared}, copied_columns=columns, rows=problem.used)


def _described(value: Any, **replaced: Call) -> Call:
    own = {each.name: getattr(value, each.name) for each in fields(value)}
    return call(f":{type(value).__name__}", **own | replaced)


def _module(source: Source, name: str) -> Section:
    """Return a module of `core` without its imports, which join the script's own."""
    module = import_module(f"{__package__}.core.{name}")
    text = inspect.getsource(module)
    imports = [n for n in ast.parse(text).body if isinstance(n, ast.Import | ast.ImportFrom)]
    for node in imports:
        if isinstance(node, ast.Import):
            source.add_imports([ast.unparse(node)])
        elif not str(node.module).startswith("foldwise"):
            for alias in node.names:
                source.name(f"{node.module}:{alias.name}")
    body = "\n".join(text.splitlines()[imports[-1].end_lineno :])
    return Section(str(module.__doc__).partition("\n")[0], body.strip() + "\n")
