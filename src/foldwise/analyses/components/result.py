"""What a principal component analysis found. Imports nothing heavy."""

from dataclasses import dataclass

from foldwise.engine.result import RunResult


@dataclass(frozen=True)
class Check:
    """One component's share of the variance, beside the same component's in shuffled data."""

    share: float
    shuffled: float
    needed: float
    """The share that beats shuffled data by more than chance."""

    @property
    def is_real(self) -> bool:
        return self.share > self.needed


@dataclass(frozen=True, kw_only=True)
class ComponentsResult(RunResult):
    explained_variance_ratio: tuple[float, ...]
    """Of each component that is kept."""
    terms: tuple[str, ...]
    """The prepared columns, such as `Age` and `Sex=male`."""
    loadings: tuple[tuple[float, ...], ...]
    """For each component, a weight for each term. A very wide table has them for the first few."""
    checks: tuple[Check, ...]
    """Of the first components, kept or not."""
    colours: tuple[str, ...]
    """The columns that can colour the map."""
    colour: str | None
    """The one that does at first."""

    @property
    def kept(self) -> int:
        return len(self.explained_variance_ratio)

    @property
    def real(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if check.is_real)

    @property
    def variance(self) -> float:
        """The share of the variance in the components that beat shuffled data."""
        return float(sum(check.share for check in self.real))

    def strongest(self, component: int) -> list[tuple[str, float]]:
        """Return the terms and loadings of a component, counted from 0, the largest first."""
        pairs = zip(self.terms, self.loadings[component], strict=True)
        return sorted(pairs, key=lambda pair: -abs(pair[1]))
