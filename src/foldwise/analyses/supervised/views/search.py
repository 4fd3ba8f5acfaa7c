"""The candidates of a search: as a table, and over two parameters as a map."""

from collections.abc import Sequence
from dataclasses import replace

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.scope import baseline_note
from foldwise.charts.chart import Matrix
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result, Trial
from foldwise.engine.spec import Value
from foldwise.errors import InputError
from foldwise.text.numbers import count, score
from foldwise.text.safe import shorten
from foldwise.views.blocks import BarColumn, Block, Grid, Line, View
from foldwise.views.links import Link, WholeList
from foldwise.views.lists import in_full, more
from foldwise.views.race import race_words, round_words
from foldwise.views.result_view import Choice, RunContext, result_view
from foldwise.views.summary import spell_params, spell_value

MOST_TRIALS = 200
MOST_STEPS = 12
MOST_PARAMETERS = 6


def varied(result: Result) -> list[str]:
    """Return the names of the parameters that the search gave more than one value."""
    names = dict.fromkeys(name for trial in result.search for name in trial.params)
    return [name for name in names if len({t.params.get(name) for t in result.search}) > 1]


def tuning_note(run: RunContext[Result]) -> Line | None:
    """Return a note on the search, since tuning on the folds makes their score optimistic."""
    result = run.result
    if len(result.search) < 2 or result.blend:
        return None
    params = {name: result.params[name] for name in varied(result) if name in result.params}
    winner = f" ({shorten(spell_params(params), 70)})" if params else ""
    best = f"Best of {count(len(result.search))}{' in a race' * bool(result.rounds)}{winner}"
    if result.nested:
        return Line(f"{best}; the folds' scores are nested, so unbiased.", "muted")
    return Line(f"{best}, chosen on these folds, so a bit optimistic.", "muted")


def _ranked(result: Result) -> list[Trial]:
    """Return those with a mean, best first, and then the rest by how far they came in a race."""
    loss = METRICS[result.metric].loss

    def place(trial: Trial) -> tuple[float, ...]:
        if trial.mean is not None:
            return 0, loss(trial.mean)
        known = [] if trial.error else [value for value in trial.rounds if value is not None]
        return 1, -len(known), loss(sum(known))

    return sorted(result.search, key=place)


@result_view(
    "search",
    "Candidates",
    Group.SEARCH,
    applies=lambda result: bool(result.search),
    help="Every candidate that was tried, best first, with its mean score over the same folds and "
    "its lowest and highest fold. Where candidates differ by much less than their folds do, the "
    "choice hardly matters. The winner was picked by these scores, which makes its own a bit "
    "optimistic: a nested search, or the test set, gives a fair one. In a race, only the finalists "
    "have a mean and a rank. The others were eliminated on the scores of the rounds shown.",
)
def search(run: RunContext[Result]) -> View:
    result, ranked = run.result, _ranked(run.result)
    names = varied(result) or list(ranked[0].params)
    together = len(names) > MOST_PARAMETERS or bool(result.blend)

    def row(at: int) -> tuple[str, ...]:
        trial = ranked[at]
        folds = [fold for fold in trial.folds if fold is not None]
        figures = [*map(score, (min(folds, default=None), max(folds, default=None)))]
        if result.rounds:
            figures = [*map(score, trial.rounds), "", ""][: len(result.rounds)]
        mean = "eliminated" if trial.eliminated else score(trial.mean)
        values = [spell_value(trial.params[n]) if n in trial.params else "" for n in names]
        rank = "" if trial.mean is None else str(at + 1)
        return rank, mean, *figures, *([spell_params(trial.params)] if together else values)

    label = METRICS[result.metric].label
    rounds = [f"round {number + 1}" for number in range(len(result.rounds))]
    numbers = ("", label, *(rounds or ("lowest", "highest")))
    header = (*numbers, *(["candidate"] if together else names))
    title = f"{count(len(ranked), 'candidate')} on {result.validation}"
    rows = [*map(row, range(len(ranked))[:MOST_TRIALS])]
    texts = tuple(range(len(numbers), len(header)))
    gains = () if together or result.rounds else _gain_bars(result, ranked, len(header))
    grid = Grid(header, rows, title, text_columns=texts, marked=(0,), charts=gains)
    baseline = f"The baseline's {label} is {score(result.baseline.metrics.get(result.metric))}."
    blocks: list[Block] = [*filter(None, [tuning_note(run)]), Line(baseline, "muted")]
    blocks += filter(None, [baseline_note(result)])
    eliminated = sum(trial.mean is None and not trial.error for trial in ranked)
    if eliminated and result.blend:
        few = f"Unranked: {count(eliminated, 'booster')} that got only the first folds, as a trial."
        blocks.append(Line(few, "muted"))
    if result.rounds:
        blocks.append(Line(race_sentence(result), "muted"))

    def opens(at: int) -> WholeList:
        return in_full("Candidate", _trial_rows(ranked[at], label))

    def whole() -> Link:
        return Link(replace(grid, title="", rows=[*map(row, range(len(ranked)))]), opens)

    rest, to_all = more(len(ranked) - MOST_TRIALS, title, whole)
    return View("Search", (*blocks, *_failures(ranked), grid, *rest), (Link(grid, opens), *to_all))


def _gain_bars(result: Result, trials: Sequence[Trial], after: int) -> tuple[BarColumn, ...]:
    """Return a column of how far each candidate is ahead of the baseline."""
    loss, baseline = METRICS[result.metric].loss, result.baseline.metrics.get(result.metric)
    if baseline is None:
        return ()
    gains = [None if own.mean is None else loss(baseline) - loss(own.mean) for own in trials]
    return (BarColumn(gains, after, "lead on baseline"),)


def _trial_rows(trial: Trial, label: str) -> list[tuple[str, str]]:
    """Return a candidate's parameters, and its score on each fold."""
    rows = [(name, spell_value(value)) for name, value in trial.params.items()]
    rows += [(f"{label} on fold {at}", score(own)) for at, own in enumerate(trial.folds, 1)]
    return [*rows, (f"mean {label}", score(trial.mean))]


def race_sentence(result: Result) -> str:
    """Return how many candidates each round of the race scored, and on which folds."""
    entrants = [
        sum(len(trial.rounds) > number for trial in result.search)
        for number in range(len(result.rounds))
    ]
    finalists = sum(trial.mean is not None for trial in result.search)
    return race_words(result.rounds, [*entrants, finalists])


def _failures(trials: Sequence[Trial]) -> list[Line]:
    by_cause: dict[str, list[Trial]] = {}
    for trial in trials:
        if trial.error:
            by_cause.setdefault(trial.error, []).append(trial)
    lines = []
    for cause, failed in by_cause.items():
        others = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
        lines.append(Line(f"{spell_params(failed[0].params)}{others}: {cause}", "warning"))
    return lines


@result_view(
    "search-map",
    "Map",
    Group.SEARCH,
    order=2,
    applies=lambda result: len(varied(result)) > 1 and not result.blend,
    choices=(
        Choice("down", lambda run: varied(run.result)),
        Choice("across", lambda run: varied(run.result), default=1),
    ),
    help="The mean score for each pair of values of two searched parameters; where others were "
    "searched too, a cell holds the best of them. Stronger shading is better. Good is a broad "
    "patch of high scores away from the edges. If the best lie along an edge, widen the grid "
    "there. After a race it shows the first round, the only one that scored every candidate.",
)
def search_map(run: RunContext[Result], down: str, across: str) -> View:
    if down == across:
        raise InputError(f"Choose two different parameters: both are {down}.", "view")
    metric = METRICS[run.result.metric]
    rows, columns = _steps(run.result, down), _steps(run.result, across)
    best: dict[tuple[str, str], Trial] = {}
    title, scored = f"Mean {metric.label} over the folds", run.result
    if rounds := run.result.rounds:
        title = f"{metric.label} in round 1, {round_words(rounds[0])}"
        first = (replace(t, mean=next(iter(t.rounds), None)) for t in run.result.search)
        scored = replace(run.result, search=tuple(first))
    for trial in _ranked(scored):
        if down in trial.params and across in trial.params:
            best.setdefault((rows[trial.params[down]], columns[trial.params[across]]), trial)
    row_names, column_names = (list(dict.fromkeys(steps.values())) for steps in (rows, columns))
    means = {cell: trial.mean for cell, trial in best.items()}
    matrix = Matrix(
        title,
        row_names,
        column_names,
        [[means.get((row, column)) for column in column_names] for row in row_names],
        "scores" if metric.higher_is_better else "errors",
        f"{down} \\ {across}",
    )

    def opens(row: int, column: int) -> WholeList | None:
        if (shown := best.get((row_names[row], column_names[column]))) is None:
            return None
        # After a race the map has the first round's score in place of the mean.
        trial = next(own for own in run.result.search if own.params is shown.params)
        return in_full("Candidate", _trial_rows(trial, metric.label))

    return View("Search map", (matrix, *filter(None, [tuning_note(run)])), (Link(matrix, opens),))


def _steps(result: Result, name: str) -> dict[Value, str]:
    """Return the values tried, in order, each with its label; many numbers share ranges."""
    values = dict.fromkeys(trial.params[name] for trial in result.search if name in trial.params)
    numbers = sorted(value for value in values if isinstance(value, int | float))
    size = 1 if len(numbers) <= MOST_STEPS else -(-2 * len(numbers) // MOST_STEPS)
    steps: dict[Value, str] = {}
    for start in range(0, len(numbers), size):
        part = numbers[start : start + size]
        steps |= dict.fromkeys(part, f"{'≤' * (size > 1)}{spell_value(part[-1])}")
    return steps | {value: spell_value(value) for value in values if value not in steps}
