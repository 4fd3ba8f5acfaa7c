"""The rules that a run found, as plain values."""

from dataclasses import dataclass

from foldwise.engine.result import RunResult
from foldwise.text.numbers import count

_FEW_BASKETS = 100


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Baskets that hold the antecedent tend to hold the consequent. The measures use them all."""

    antecedent: tuple[str, ...]
    consequent: str
    count: int
    support: float
    confidence: float
    lift: float
    held_out_confidence: float | None
    """In the half of the baskets that did not yield it; the lower one, if both or neither did."""
    holds: bool
    """Whether held-out baskets confirm a lift above 1. If none is `beyond_size`, none holds."""
    beyond_size: bool
    """Whether it also holds against baskets of the same sizes."""
    folded_under: int | None
    """The position of a simpler rule that it does not clearly improve on."""

    @property
    def condition(self) -> str:
        return " + ".join(self.antecedent)


@dataclass(frozen=True, kw_only=True)
class RulesResult(RunResult):
    layout: str
    baskets: int
    items: int
    min_support: float
    min_confidence: float
    max_items: int | None
    tried: int
    """The rules that the two halves of the baskets yielded, and that the test allows for."""
    commonest_items: dict[str, int]
    rules: tuple[Rule, ...]

    @property
    def holding(self) -> int:
        return sum(rule.holds for rule in self.rules)

    @property
    def verdict(self) -> str:
        if not self.rules:
            return "No rule reaches this support and confidence. Try lower ones."
        rules, tried = count(len(self.rules), "rule"), f"allowing for the {self.tried:,} tried"
        if holding := self.holding:
            verb = "holds" if holding == 1 else "hold"
            return f"{holding:,} of {rules} {verb} on held-out baskets, {tried}."
        if self.baskets < _FEW_BASKETS:
            return f"No rule holds on held-out baskets, but {self.baskets} are few to check on."
        return f"No rule holds on held-out baskets, {tried}. Shuffled ones do as well."
