"""A comparison as a table, with each model's folds as dots on one axis."""

from foldwise.analyses.comparison.leaderboard import LEVEL, Leaderboard, Row
from foldwise.charts.chart import Dots
from foldwise.charts.look import PLAIN, Look
from foldwise.charts.rows import draw_dots
from foldwise.engine.comparison_options import BASELINE
from foldwise.engine.metrics import METRICS
from foldwise.runs.store.state import Status
from foldwise.text.numbers import count, duration, p_value, score
from foldwise.views.blocks import Grid, Line, View

BEST, TIED = "★", "≈"
_GAP = 2
_WIDEST_DOTS = 70
_LEAST_DOTS = 12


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
            *(Line(f"The baseline is {r.predicts}.", "muted") for r in board.rows if r.predicts),
            *(Line(f"{row.model} failed. {row.error}", "danger") for row in failed),
            *(Line(f"Passed over {model}. {reason}", "muted") for model, reason in passed_over),
        ),
    )


def headline(board: Leaderboard) -> str:
    """Return what was compared, on which rows, and how far that has come."""
    plan, status = board.plan, board.status
    models = count(len(board.rows), "model")
    parts = [", ".join(plan.target), f"{plan.validation}, {count(plan.rows, 'row')}"]
    if status is not Status.DONE:
        models = f"{board.finished} of {models}"
    if not (status is Status.DONE or status.active):
        parts.insert(1, status)
    return f"{models} → {' · '.join(parts)}"


def legend(board: Leaderboard) -> str:
    """Return what the marks mean, or why there are none."""
    if board.best and sum(fold is not None for fold in board.best.folds) < 2:
        return f"{BEST} best. Telling the others from it takes several folds: use --cv kfold."
    return f"{BEST} best  {TIED} cannot be told from the best (corrected t-test, p ≥ {LEVEL})"


def leaderboard_grid(board: Leaderboard, width: int, look: Look, *, ids: bool = True) -> Grid:
    """Return a line for each row of the board, and then for each model that was passed over."""
    header = ["  model", METRICS[board.plan.metric].label, "±sd", "  took", "run" if ids else ""]
    rows = [_cells(row, board, ids=ids) for row in board.rows]
    rows += [[f"  {model}", "", "", "", ""] for model in board.plan.passed_over]
    lines = [[look.words(cell) for cell in cells[: 4 + ids]] for cells in (header, *rows)]
    taken = sum(max(map(len, column)) + _GAP for column in zip(*lines, strict=True))
    axis, strips = _strips(board, max(min(width - taken, _WIDEST_DOTS), _LEAST_DOTS), look)
    strips += ["passed over"] * len(board.plan.passed_over)
    for cells, strip in zip(lines, (axis, *strips), strict=True):
        cells.insert(3, strip)
    return Grid(lines[0], lines[1:], text_columns=(0, 3))


def about(row: Row, board: Leaderboard) -> Line:
    """Return in words how a row stands, or why it has no score."""
    if row.error:
        return Line(row.error, "danger" if row.status is Status.FAILED else "warning")
    if row.mean is None or board.best is None:
        undefined = f"Its {METRICS[board.plan.metric].label} cannot be computed on every fold."
        return Line(undefined if row.status is Status.DONE else f"{row.model} is {row.status}.")
    name = f"{row.model} ({row.predicts})" if row.predicts else row.model
    if row is board.best:
        tied = sum(bool(other.tied) for other in board.rows)
        others = f", but {count(tied, 'other')} cannot be told from it" if tied else ""
        return Line(f"{name} has the best mean{others}. The test set plays no part.")
    if row.tied is None:
        return Line(f"{name} is behind {board.best.model}, perhaps by chance.")
    how = "cannot be told from" if row.tied else "does worse than"
    return Line(f"{name} {how} {board.best.model} on these folds (p {p_value(row.p_value)}).")


def _cells(row: Row, board: Leaderboard, *, ids: bool) -> list[str]:
    mark = BEST if row is board.best else TIED if row.tied else " "
    waiting = "…" if row.status is Status.RUNNING else ""
    scores = [waiting, ""] if row.mean is None else [score(row.mean), score(row.spread)]
    took = duration(row.seconds) if row.seconds else ""
    return [f"{mark} {row.model}", *scores, took, (ids and row.run) or ""]


def _strips(board: Leaderboard, width: int, look: Look) -> tuple[str, list[str]]:
    """Return the axis, and for each row its dots, or the words that stand in for them."""
    words = [_in_place_of_dots(row, board) for row in board.rows]
    values = [() if said else row.folds for row, said in zip(board.rows, words, strict=True)]
    drawn = [line.plain for line in draw_dots(Dots("", [""] * len(values), values), width, look)]
    strips = [look.words(said, width) or dots for said, dots in zip(words, drawn, strict=False)]
    return drawn[-1].rstrip() if any(values) else "", strips


def _in_place_of_dots(row: Row, board: Leaderboard) -> str:
    if row.status is Status.FAILED:
        return f"failed: {row.error}"
    if not row.folds:
        return "scored on all rows together" if row.status is Status.DONE else row.status
    # One wild model would squeeze all the others into a corner.
    loss = METRICS[board.plan.metric].loss
    baseline = next((other.folds for other in board.rows if other.model == BASELINE), ())
    worst = max((loss(fold) for fold in baseline if fold is not None), default=None)
    if row.mean is not None and worst is not None and loss(row.mean) > worst + abs(worst) / 2:
        return "far worse than the baseline"
    return ""
