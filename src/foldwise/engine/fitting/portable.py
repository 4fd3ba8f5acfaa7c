"""Takes our own code out of a fitted member of a blend, so that it loads without foldwise."""

from typing import Any

from foldwise.engine.models.gaussian import few_steps
from foldwise.engine.preprocessing.pair_features import PAIRS


def portable(pipeline: Any) -> Any:
    """Return the pipeline without what only its fitting needed. It predicts the same."""
    pipeline.steps = [
        (name, step.union_ if name == PAIRS else step) for name, step in pipeline.steps
    ]
    model = pipeline[-1]
    while hasattr(model, "regressor_"):
        for inner in (model.regressor, model.regressor_):
            names = (name for name, value in inner.get_params().items() if value is few_steps)
            inner.set_params(**dict.fromkeys(names, "fmin_l_bfgs_b"))
        model = model.regressor_
    return pipeline
