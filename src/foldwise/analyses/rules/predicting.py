"""The item that the rules suggest adding to each new basket."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise.analyses.rules.baskets import basket_matrix
from foldwise.analyses.rules.options import BASKET
from foldwise.analyses.rules.result import Rule
from foldwise.datasets.read import Chunk, Source
from foldwise.datasets.reading import ReadOptions
from foldwise.engine.prediction.inputs import Input
from foldwise.engine.predictions import Array
from foldwise.runs.results.predicting import BatchPrediction
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import count

_COLUMNS = ["suggestion", "confidence", "because_of"]


class Suggestions(BatchPrediction):
    """Gives each row the most confident rule that holds and adds something to its basket."""

    def __init__(self, run: StoredRun, source: Source, reading: ReadOptions) -> None:
        holding = (rule for rule in run.result().rules if rule.holds and rule.lift > 1)
        self._rules = sorted(holding, key=lambda rule: (-rule.confidence, len(rule.antecedent)))
        self._problem, self._unmatched = run.problem(), 0
        super().__init__(run, source, reading)

    def _inputs(self) -> dict[str, Input]:
        return {}

    def _chunks(self) -> Iterator[Chunk]:
        if not BASKET.of(self._problem.spec):
            yield from super()._chunks()
            return
        # A basket's rows may be anywhere in the source.
        chunks = list(super()._chunks())
        cells = pd.concat([chunk.cells for chunk in chunks], ignore_index=True)
        frame = pd.concat([chunk.frame for chunk in chunks], ignore_index=True)
        yield replace(chunks[0], cells=cells, frame=frame)

    def _predicted(self, chunk: Chunk, *, spelled: bool) -> pd.DataFrame:
        columns = self._problem.columns
        matrix, names, baskets = basket_matrix(chunk.frame, columns, BASKET.of(self._problem.spec))
        prefixes = [way["prefix"] for way in columns.values() if "prefix" in way]
        chosen = _first_matches(self._rules, matrix, names, prefixes)[baskets]
        self._unmatched += int(np.count_nonzero(chosen < 0))
        rows = [(rule.consequent, rule.confidence, rule.condition) for rule in self._rules]
        found = pd.DataFrame([*rows, ("", np.nan, "")], columns=_COLUMNS)
        return found.iloc[chosen].set_axis(chunk.frame.index)

    def _warnings(self) -> Iterable[str]:
        if not self._rules:
            return ["No rule of this run holds, so nothing is suggested."]
        if self._unmatched:
            rows = count(self._unmatched, "row")
            self._note(f"No rule that holds adds anything to the basket of {rows}.")
        return []


def _first_matches(
    rules: Sequence[Rule], matrix: Any, names: Sequence[str], prefixes: Sequence[str]
) -> Array:
    """Return each basket's first rule whose antecedent it holds and consequent it lacks, or -1.

    A row has one level of a category, so a level is suggested only where the column is missing.
    """
    size, by_item = matrix.shape[0], matrix.tocsc()

    def group(item: str) -> str:
        return max((prefix for prefix in prefixes if item.startswith(prefix)), default=item)

    wanted = {item for rule in rules for item in (*rule.antecedent, group(rule.consequent))}
    bits = dict.fromkeys(wanted, 0)
    for at, name in enumerate(names):
        for key in wanted & {name, group(name)}:
            held = np.zeros(size, bool)
            held[by_item.indices[by_item.indptr[at] : by_item.indptr[at + 1]]] = True
            bits[key] |= int.from_bytes(np.packbits(held, bitorder="little").tobytes(), "little")
    chosen, waiting = np.full(size, -1), (1 << size) - 1
    for at, rule in enumerate(rules):
        matched = waiting & ~bits[group(rule.consequent)]
        for item in rule.antecedent:
            matched &= bits[item]
        if matched:
            packed = np.frombuffer(matched.to_bytes(-(-size // 8), "little"), np.uint8)
            chosen[np.flatnonzero(np.unpackbits(packed, bitorder="little"))] = at
            waiting ^= matched
    return chosen
