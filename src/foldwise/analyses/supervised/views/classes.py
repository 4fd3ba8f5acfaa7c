"""Scores by class or label: the report and the confusion matrix."""

from collections.abc import Sequence
from heapq import nlargest

from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.analyses.supervised.views.held_rows import held_rows
from foldwise.charts.chart import Matrix
from foldwise.engine.explanations.confusion import by_class
from foldwise.engine.explanations.curves import is_classification
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.text.numbers import count, number, percent, score
from foldwise.views.blocks import BarColumn, Block, Grid, Line, View
from foldwise.views.links import Link, OtherView, Rows
from foldwise.views.result_view import Choice, RunContext, result_view

CORNER = "actual \\ predicted"
FEW_ROWS = 10
MANY_CLASSES = 8
MOST_DRAWN = 30
"""The cells grow with the square of the classes, so more are drawn only on request."""
EVERY_COUNT = "all"


def has_confusion(result: Result) -> bool:
    return result.task in (Task.BINARY, Task.MULTICLASS)


def held_out_confusion(result: Result) -> Sequence[Sequence[int]]:
    """Return the test set's confusion matrix once it is open, and until then the folds'."""
    return (result.cv if result.test is None else result.test.scores).confusion or ()


def confusion_matrix(run: RunContext[Result], title: str = "", cells: str = "counts") -> Matrix:
    """Return the held-out confusion matrix, as counts or as shares of each actual class."""
    classes, counts = run.result.classes or (), held_out_confusion(run.result)
    totals, corner = list(map(sum, counts)), CORNER
    if len(classes) > MOST_DRAWN and cells != EVERY_COUNT:
        predicted = list(map(sum, zip(*counts, strict=True)))
        mistakes = [totals[at] + predicted[at] - 2 * row[at] for at, row in enumerate(counts)]
        kept = sorted(nlargest(MOST_DRAWN, range(len(classes)), key=mistakes.__getitem__))
        title = f"{title}, for the {MOST_DRAWN} most confused of {len(classes):,} classes"
        classes, totals = tuple(classes[at] for at in kept), [totals[at] for at in kept]
        counts = [[counts[row][column] for column in kept] for row in kept]
    if len(classes) > MANY_CLASSES:  # every cell of the width is needed for the counts
        title, corner = f"{title} (rows are actual)".removeprefix(", for "), ""
    if cells != "shares":
        return Matrix(title, classes, classes, counts, "counts", corner)
    rows = [
        [cell / total if total else None for cell in row]
        for row, total in zip(counts, totals, strict=True)
    ]
    return Matrix(title, classes, classes, rows, "shares", corner)


def to_cells(matrix: Matrix) -> Link:
    """Return a link from each cell of a confusion matrix to its rows."""

    def opens(row: int, column: int) -> OtherView:
        return OtherView("rows", {"actual": matrix.rows[row], "predicted": matrix.columns[column]})

    return Link(matrix, opens)


def to_classes(run: RunContext[Result], grid: Grid) -> Link:
    """Return a link from each row of a table, which starts with a class, to that class's rows."""

    def opens(at: int) -> Rows:
        position = (run.result.classes or ()).index(label := grid.rows[at][0])
        return held_rows(run, f"Actual {label}", lambda held, _: held.one_against_rest(position)[0])

    return Link(grid, opens)


def _cell_kinds(run: RunContext[Result]) -> list[str]:
    return ["counts", "shares", *[EVERY_COUNT] * (len(run.result.classes or ()) > MOST_DRAWN)]


def _commonest_mistakes(result: Result) -> list[tuple[str, str, int]]:
    """Return the actual class, predicted class and count of the largest cells off the diagonal."""
    classes = result.classes or ()
    cells = [
        (actual, predicted, cell)
        for actual, row in zip(classes, held_out_confusion(result), strict=True)
        for predicted, cell in zip(classes, row, strict=True)
        if cell and actual != predicted
    ]
    return sorted(cells, key=lambda found: -found[2])[:3]


@result_view(
    "confusion",
    "Confusion",
    Group.CLASSES,
    order=1,
    applies=has_confusion,
    choices=(Choice("cells", _cell_kinds),),
    help="Each row is an actual class and each column a predicted one, so the diagonal holds the "
    "correct predictions and every other cell is one kind of error. As shares, a row adds up to "
    "100% and the diagonal is that class's recall, which is the fairer reading when classes "
    "differ in size. A good model leaves little off the diagonal; a column that is nearly empty "
    "is a class that it hardly ever predicts.",
)
def confusion(run: RunContext[Result], cells: str) -> View:
    what = "shares of each actual class" if cells == "shares" else "counts"
    title = f"Confusion matrix, {held_out_words(run)}: {what}"
    matrix = confusion_matrix(run, title, cells)

    blocks: list[Block] = [matrix]
    if mistakes := _commonest_mistakes(run.result):
        listed = ", ".join(f"{a} taken for {p} ({count(cell)})" for a, p, cell in mistakes)
        blocks.append(Line(f"Commonest mistakes: {listed}.", "muted"))
    return View("Confusion matrix", (*blocks, *_counting_notes(run)), (to_cells(matrix),))


@result_view(
    "report",
    "Report",
    Group.CLASSES,
    applies=is_classification,
    help="Each class, or label, against all the rest. Precision is the share of the rows "
    "predicted to be in it that really are. Recall is the share of its rows that were found, and "
    "the false negative rate (FNR) the share missed. Specificity is the share of other rows left "
    "alone, and the false positive rate (FPR) the share wrongly pulled in. F1 balances precision "
    "and recall. Good is near 1, and near 0 for FPR and FNR. Look for one weak class behind a "
    "good average.",
)
def report(run: RunContext[Result]) -> View:
    tallies = run.explain(by_class).tallies
    noun = "label" if run.result.task is Task.MULTILABEL else "class"
    size = "weight" if run.spec.weight else "rows"
    header = (noun, size, "precision", "recall", "F1", "specificity", "FPR", "FNR")
    rows = [
        (
            label,
            number(t.support),
            *map(score, (t.precision, t.recall, t.f1, t.specificity, t.fpr, t.fnr)),
        )
        for label, t in tallies.items()
    ]
    marked = tuple(i for i, label in enumerate(tallies) if label == run.result.positive)
    bars = BarColumn([t.f1 for t in tallies.values()], after=len(header), header="F1", full=1)
    grid = Grid(header, rows, f"By {noun}, {held_out_words(run)}", marked=marked, charts=(bars,))

    blocks: list[Block] = [grid]
    if unused := [label for label, t in tallies.items() if t.support and t.precision is None]:
        blocks.append(Line(f"Never predicted: {', '.join(unused)}.", "warning"))
    recalls = {label: t.recall for label, t in tallies.items() if t.recall}
    if len(recalls) > 1 and min(recalls.values()) < max(recalls.values()) and not unused:
        weakest = min(recalls, key=lambda label: recalls[label])
        found = f"{percent(recalls[weakest])} of its rows are found"
        blocks.append(Line(f"The hardest {noun} is {weakest}: {found}.", "muted"))
    few = [label for label, t in tallies.items() if t.support < FEW_ROWS]
    if few and not run.spec.weight:
        blocks.append(Line(f"Too few rows to judge by: {', '.join(few)}.", "muted"))
    return View(f"Report by {noun}", (*blocks, *_counting_notes(run)), (to_classes(run, grid),))


def _counting_notes(run: RunContext[Result]) -> list[Line]:
    if run.result.test is None and run.spec.cv == "repeated":
        return [Line(f"Each row is counted once in each of {run.spec.repeats} repeats.", "muted")]
    return []
