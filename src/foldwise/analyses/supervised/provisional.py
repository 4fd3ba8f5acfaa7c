"""The provisional score and curve of a slow run, from one fit on a sample of its training rows."""

from foldwise.engine.metrics import METRICS
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.training.sampled_fold import SampledFold
from foldwise.engine.units import Unit
from foldwise.runs.jobs.preview import preview_of, sample_of
from foldwise.runs.store.state import Provisional


def fit_sample(sample: SampledFold) -> Provisional | None:
    """Return the sample's score and curve, or None if it fails: the folds will then say why."""
    problem = sample.problem
    [outcome] = UnitFitter(problem).perform(Unit((0,), (sample.candidate,)))
    if (rows := outcome.predictions) is None or outcome.score is None:
        return None
    pairs = sample_of(rows, problem.positive, most=len(rows) + 1)
    return Provisional(
        model=sample.candidate.model,
        label=METRICS[problem.metric].label,
        score=outcome.score,
        baseline=sample.baseline,
        rows=len(problem.folds[0].train),
        train_rows=sample.train_rows,
        preview=preview_of([pairs], classes=rows.probability is not None),
    )
