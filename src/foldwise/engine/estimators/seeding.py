"""Makes another package's estimator repeatable."""

from collections.abc import Callable
from typing import Any


def seeded(make: Callable[..., Any], seed: int, /, **params: Any) -> Any:
    """Return `make(**params)`, with `seed` in place of any `random_state` that is None."""
    model = make(**params)
    unset = (name for name, value in model.get_params().items() if value is None)
    states = (name for name in unset if name.rpartition("__")[2] == "random_state")
    return model.set_params(**dict.fromkeys(states, seed))
