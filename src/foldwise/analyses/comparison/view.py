"""A comparison as a table, with each model's folds as dots on one axis."""

from functools import partial
from itertools import takewhile

from rich.cells import cell_len

from foldwise.analyses.comparison.leaderboard import LEVEL, Leaderboard, Row
from foldwise.charts.chart import Dots
from foldwise.charts.look import PLAIN, Look
from foldwise.charts.rows import draw_dots
from foldwise.engine.comparison_options import BASELINE
from foldwise.registry import find_analysis
from foldwise.runs.store.state import Status
from foldwise.text.numbers import count, p_value, score, seconds
from foldwise.views.blocks import Grid, Line, View
from foldwise.views.grid import on_the_point
from foldwise.views.race import race_words, round_words

BEST, TIED = "★", "≈"
_GAP = 2
_WIDEST_DOTS = 70
_LEAST_DOTS = 12
_ROOMY_DOTS = 20
_TIME_WIDTH = len("999.9 s")
"""Kept from the start, so that no column moves when a slow model ends."""
TIME = "seconds"
"""What the rows can be sorted by, besides a metric."""
_FAMILIAR = ("accuracy", "f1", "r2", "mae", "roc_auc", "precision", "recall")
"""The metrics to show first, where not all fit."""


def leaderboard_view(board: Leaderboard, width: int = 80, look: Look = PLAIN) -> View:
    """Return the whole leaderboard, with the reasons in full."""
    failed = (row for row in board.rows if row.status is Status.FAILED)
    passed_over = board.plan.passed_over.items()
    return View(
        "Leaderboard",
        (
            Line(headline(board)),
            leaderboard_grid(board, width, look),
            Line(legend(board), "muted"),
            *_race_lines(board),
            *(Line(f"The baseline is {r.predicts}.", "muted") for r in board.rows if r.predicts),
            *(Line(f"{row.model} failed. {row.error}", "danger") for row in failed),
            *(Line(f"Passed over {model}. {reason}", "muted") for model, reason in passed_over),
        ),
    )


def _race_lines(board: Leaderboard) -> list[Line]:
    rounds = board.plan.rounds
    if not rounds:
        why = "A race needs several folds and three models, so every model is scored in full."
        return [Line(why, "muted")] if board.plan.race else []
    out = [row.run for row in board.rows if row.status is Status.ELIMINATED]
    if not out or board.status is not Status.DONE:
        return []
    entrants = [sum(len(row.rounds) > at for row in board.rows) for at in range(len(rounds))]
    finalists = sum(row.mean is not None and row.model != BASELINE for row in board.rows)
    advice = "`foldwise resume RUN` trains an eliminated model in full."
    return [Line(f"{race_words(rounds, [*entrants, finalists])} {advice}", "muted")]


def headline(board: Leaderboard) -> str:
    """Return what was compared, on which rows, and how far that has come."""
    plan, status = board.plan, board.status
    models = count(len(board.rows), "model")
    scored_on = ", ".join(filter(None, (plan.validation, count(plan.rows, "row"))))
    parts = [", ".join(plan.target) or plan.analysis, scored_on]
    if status is not Status.DONE:
        models = f"{board.finished} of {models}"
    if not (status is Status.DONE or status.active):
        parts.insert(1, status)
    return f"{models} → {' · '.join(parts)}"


def legend(board: Leaderboard) -> str:
    """Return what the marks mean, or why there are none."""
    if not board.plan.scored_to_fitted:
        if board.best and board.best.doubted:
            return "Every model's result is in doubt, so none is marked best."
        doubts = "  Results in doubt rank last." * any(row.doubted for row in board.rows)
        return f"{BEST} best{doubts}"
    if board.best and sum(fold is not None for fold in board.best.folds) < 2:
        return f"{BEST} best. Testing the differences needs several folds: use --cv kfold."
    return f"{BEST} best  {TIED} cannot be told from the best (corrected t-test, p ≥ {LEVEL})"


def marked(board: Leaderboard) -> list[Row]:
    """Return the rows that tie with the best, stopping at the first that is clearly worse.

    Below that, a model passes the test only because its folds are erratic.
    """
    return list(takewhile(lambda row: row.tied, board.rows[1:]))


def metric_names(board: Leaderboard) -> list[str]:
    """Return the metrics that the models have, with the one that ranks them first."""
    known = [n for row in board.rows for n, value in row.metrics.items() if value is not None]
    return list(dict.fromkeys((board.plan.metric, *(n for n in _FAMILIAR if n in known), *known)))


def label_of(board: Leaderboard, metric: str) -> str:
    return "took" if metric == TIME else find_analysis(board.plan.analysis).metric_label(metric)


def sorted_rows(board: Leaderboard, by: str | None) -> list[Row]:
    """Return the rows with the best of a metric, or the quickest, first. None keeps the ranking."""
    loss = find_analysis(board.plan.analysis).loss

    def place(row: Row) -> tuple[bool, float]:
        value = row.seconds if by == TIME else row.metrics.get(by or "")
        if value is None or row.mean is None:
            return True, 0
        return False, value if by == TIME else loss(by or "", value)

    return sorted(board.rows, key=place)


def leaderboard_grid(
    board: Leaderboard, width: int, look: Look, *, ids: bool = True, sort: str | None = None
) -> Grid:
    """Return a line for each model, with as many further metrics as leave room for the dots."""
    rows, passed_over = sorted_rows(board, sort), board.plan.passed_over

    def column(heading: str, cells: list[str]) -> list[str]:
        return [look.words(cell) for cell in (heading, *cells, *[""] * len(passed_over))]

    def width_of(cells: list[str]) -> int:
        return max(map(cell_len, (cells[0], *on_the_point(cells[1:]))))

    def heading(metric: str) -> str:
        return label_of(board, metric) + " ↓" * (metric == sort)

    def left(columns: list[list[str]]) -> int:
        return width - sum(width_of(cells) + _GAP for cells in columns)

    ranking, *others = metric_names(board)
    cells = [_cells(row, board) for row in rows]
    took = heading(TIME).rjust(_TIME_WIDTH)
    headings = ("  model", heading(ranking), "±sd", took, "run")[: 4 + ids]
    columns = [column(name, [own[at] for own in cells]) for at, name in enumerate(headings)]
    columns[0][len(rows) + 1 :] = [look.words(f"  {model}") for model in passed_over]
    if not board.plan.scored_to_fitted:
        del columns[2]
    words_at = len(columns) - 1 - ids
    remarks = max((len(row.remark or "") for row in rows), default=0)
    for name in sorted(others, key=lambda name: name != sort):
        scores = ["" if row.mean is None else score(row.metrics.get(name)) for row in rows]
        more = column(heading(name), scores)
        if name != sort and left([*columns, more]) < (remarks or max(_ROOMY_DOTS, width // 4)):
            break
        columns.insert(-1 - ids, more)
    axis, strips = _strips(board, rows, max(min(left(columns), _WIDEST_DOTS), _LEAST_DOTS), look)
    columns.insert(words_at, [axis, *strips, *["passed over"] * len(passed_over)])
    header, *lines = zip(*columns, strict=True)
    return Grid(header, lines, text_columns=(0, words_at))


def about(row: Row, board: Leaderboard) -> Line:
    """Return a sentence on how a row compares with the best, or why it has no score."""
    if row.error:
        return Line(row.error, "danger" if row.status is Status.FAILED else "warning")
    scores = zip(row.rounds, board.plan.rounds, strict=False)
    after = " and ".join(f"{score(value)} {round_words(this)}" for value, this in scores)
    if row.status is Status.ELIMINATED:
        return Line(f"{row.model} was eliminated with {after}. Open it to train it in full.")
    if after and row.status.active:
        return Line(f"{row.model} is still in the race, with {after}.")
    if row is board.best and _awaits_finalists(board):
        return Line("The models are racing. Those that reach the final are then ranked.")
    if row.remark:
        return Line(f"{row.model}: {row.remark}.", "warning" if row.doubted else "plain")
    if row.mean is not None and board.best and not board.plan.scored_to_fitted:
        place = "has the best score" if row is board.best else f"is behind {board.best.model}"
        return Line(f"{row.model} {place}.")
    if row.mean is None or board.best is None:
        undefined = f"Its {label_of(board, board.plan.metric)} cannot be computed on every fold."
        return Line(undefined if row.status is Status.DONE else f"{row.model} is {row.status}.")
    name = f"{row.model} ({row.predicts})" if row.predicts else row.model
    if row is board.best:
        tied = len(marked(board))
        others = f", but {count(tied, 'other')} cannot be told from it" if tied else ""
        return Line(f"{name} has the best mean{others}. The test set plays no part.")
    if row.tied is None:
        return Line(f"{name} is behind {board.best.model}, perhaps by chance.")
    if row.tied and row not in marked(board):
        beaten = next(other.model for other in board.rows if other.tied is False)
        erratic = f"its own folds vary too much to test (p {p_value(row.p_value)})"
        return Line(f"{name} ranks below {beaten}, which does worse than the best; {erratic}.")
    how = "cannot be told from" if row.tied else "does worse than"
    return Line(f"{name} {how} {board.best.model} on these folds (p {p_value(row.p_value)}).")


def _awaits_finalists(board: Leaderboard) -> bool:
    """Return whether a race is under way, in which only the baseline has a mean so far."""
    ranked = [row.model for row in board.rows if row.mean is not None]
    return bool(board.plan.rounds) and board.status.active and ranked == [BASELINE]


def _cells(row: Row, board: Leaderboard) -> list[str]:
    is_best = row is board.best and not (row.doubted or _awaits_finalists(board))
    mark = BEST if is_best else TIED if row in marked(board) else " "
    waiting = "…" if row.status is Status.RUNNING else ""
    scores = [waiting, ""] if row.mean is None else [score(row.mean), score(row.spread)]
    took = seconds(row.seconds) if row.seconds else ""
    return [f"{mark} {row.model}", *scores, took, row.run or ""]


def _strips(board: Leaderboard, rows: list[Row], width: int, look: Look) -> tuple[str, list[str]]:
    """Return the axis, and for each row its dots, or the words that stand in for them."""
    words = [_in_place_of_dots(row, board) for row in rows]
    values = [() if said else row.folds for row, said in zip(rows, words, strict=True)]
    drawn = [line.plain for line in draw_dots(Dots("", [""] * len(values), values), width, look)]
    strips = [look.words(said, width) or dots for said, dots in zip(words, drawn, strict=False)]
    return drawn[-1].rstrip() if any(values) else "", strips


def _in_place_of_dots(row: Row, board: Leaderboard) -> str:
    if row.status is Status.FAILED:
        return f"failed: {row.error}"
    if row.status is Status.DONE and not board.plan.scored_to_fitted:
        return row.remark or " "
    if not row.folds:
        return "scored on all rows together" if row.status is Status.DONE else row.status
    # One very poor model would squeeze all the others into a corner of the axis.
    loss = partial(find_analysis(board.plan.analysis).loss, board.plan.metric)
    baseline = next((other.folds for other in board.rows if other.model == BASELINE), ())
    worst = max((loss(fold) for fold in baseline if fold is not None), default=None)
    if row.mean is not None and worst is not None and loss(row.mean) > worst + abs(worst) / 2:
        return "far worse than the baseline"
    return ""
