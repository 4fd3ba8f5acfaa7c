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


@dataclass(frozen=True)
class Top:
    """How many of the likeliest rows are positive: a count, or a percentage of the rows."""

    amount: float
    percent: bool = False

    def of(self, rows: int) -> int:
        """Return the count among so many rows."""
        return max(round(self.amount * rows / 100), 1) if self.percent else int(self.amount)


def parse_rule(text: str) -> float | str | Costs | Top:
    """Return a fixed threshold, one of `NAMED_RULES`, error costs, or a number of top rows.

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
    if rule.startswith("top:"):
        top = Top(_number(rule.removeprefix("top:").removesuffix("%")), rule.endswith("%"))
        if 0 < top.amount <= 100 if top.percent else top.amount >= 1 and top.amount.is_integer():
            return top
        raise InputError(
            f'Cannot read the rows in "{text}". Give a count or a share, as in top:200 or top:10%.',
            "threshold",
        )
    if 0 <= (value := _number(rule)) <= 1:
        return value
    raise InputError(
        f'"{text}" is not a threshold. Give a number from 0 to 1, youden, closest, f1, a '
        "count of rows as in top:200, or the costs of a false positive and a false negative, as "
        "in cost:1,5.",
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
        case Top(amount, percent):
            return f"the top {amount:,.12g}{'%' * percent} of the validation rows"
        case str(name):
            return NAMED_RULES[name]
        case _:
            return "a fixed value"


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
