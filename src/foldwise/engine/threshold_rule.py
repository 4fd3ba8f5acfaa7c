"""How a threshold is chosen, as the user writes it. Imports nothing heavy."""

import math
from dataclasses import dataclass

from foldwise.errors import InputError

NAMED_RULES = {
    "youden": "Youden's J",
    "closest": "the point nearest (0, 1)",
    "f1": "the best F1",
}


@dataclass(frozen=True)
class Costs:
    """What one mistake of each kind costs."""

    false_positive: float
    false_negative: float


def parse_rule(text: str) -> float | str | Costs:
    """Return a fixed threshold, one of `NAMED_RULES`, or the error costs to minimise.

    >>> parse_rule("0.3"), parse_rule("Youden"), parse_rule("cost:1,5")
    (0.3, 'youden', Costs(false_positive=1.0, false_negative=5.0))
    """
    rule = text.strip().casefold()
    if rule in NAMED_RULES:
        return rule
    if rule.startswith("cost:"):
        costs = [_number(part) for part in rule.removeprefix("cost:").split(",")]
        if len(costs) == 2 and all(0 < cost < math.inf for cost in costs):
            return Costs(*costs)
        raise InputError(
            f'Cannot read the costs in "{text}". Give two numbers above 0, for a false positive '
            "and a false negative, as in cost:1,5.",
            "threshold",
        )
    if 0 <= (value := _number(rule)) <= 1:
        return value
    raise InputError(
        f'"{text}" is not a threshold. Give a number from 0 to 1, youden, closest, f1, or the '
        "costs of a false positive and a false negative, as in cost:1,5.",
        "threshold",
    )


def describe_rule(text: str) -> str:
    """Return a rule in words.

    >>> describe_rule("cost:1,5")
    'the least cost at FP 1, FN 5'
    """
    match parse_rule(text):
        case Costs(false_positive, false_negative):
            return f"the least cost at FP {false_positive:g}, FN {false_negative:g}"
        case str(name):
            return NAMED_RULES[name]
        case _:
            return "a fixed value"


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
