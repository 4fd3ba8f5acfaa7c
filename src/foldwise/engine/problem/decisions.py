"""The decisions made in building a problem. A run stores them, and never guesses again."""

from dataclasses import dataclass, field

from foldwise.codegen.call import Call
from foldwise.engine.predictions import Array
from foldwise.engine.problem.base import Selection
from foldwise.engine.problem.splits.splitter import TrainTestSplit, Validation
from foldwise.engine.problem.target import Target
from foldwise.engine.result import Split
from foldwise.engine.spec import Task


@dataclass(frozen=True, kw_only=True, eq=False)
class Decisions(Selection):
    """Every field is stored: plain values, arrays, calls, and dataclasses of those.

    Give a new field a default that holds for the runs stored before it.
    """

    own_rows: int
    """The number of rows in the table itself, before those of a test file."""
    spellings: dict[str, dict[str, str]]
    """For each target, the alternative spellings mapped to their class."""
    model: str
    metric: str
    task: Task
    task_reason: str
    target: Target
    fittable: Array | None = None
    """Whether each of the table's rows passes --fit-where, if that is given."""
    unlabelled: Array | None = None
    """The rows with no target, if --self-train is given."""
    estimator: Call | None = None
    """The estimator that was given in Python, if one was."""
    weight_unit: float = 1.0
    """What the column of weights is divided by."""
    split: Split
    division: TrainTestSplit
    validation: Validation
    inner_folds: dict[int, Validation] = field(default_factory=dict)
    """The folds inside each fold, for a nested search. Filled when first needed."""
    rivals: int = 1
    """How many models are compared on these folds, this one included."""
