"""Rules as a table to filter, sort and save, and the baskets behind each."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise

import numpy as np
import pandas as pd

from foldwise.analyses.rules.options import BASKET
from foldwise.analyses.rules.result import Rule
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Table
from foldwise.engine.profiling.browsing import Arrangement, arrange
from foldwise.runs.store.run import StoredRun
from foldwise.views.links import RowSet


def rules_frame(rules: Sequence[Rule]) -> pd.DataFrame:
    """Return a row for each rule. A folded one names the antecedent that it is folded under."""
    frame = pd.DataFrame(map(vars, rules), columns=[each.name for each in fields(Rule)])
    under = (None if r.folded_under is None else rules[r.folded_under].condition for r in rules)
    return frame.assign(
        antecedent=pd.array([rule.condition for rule in rules], "str"),
        held_out_confidence=frame["held_out_confidence"].astype(float),
        folded_under=pd.array(list(under), "str"),
    )


def rules_table(rules: Sequence[Rule]) -> Table:
    """Return the rules under the names that a filter uses."""
    frame = rules_frame(rules).rename(columns={"held_out_confidence": "held_out"})
    numbers = frame[["count", "support", "confidence", "held_out", "lift"]].astype(float)
    return _table("the rules", frame[["antecedent", "consequent"]].astype("str").join(numbers))


def arranged(table: Table, filter: str, sort: str) -> list[int]:
    """Return the positions of the rules that pass a filter, the highest first."""
    is_number = table.columns[sort].kind is Kind.NUMERIC
    return list(arrange(table, Arrangement(filter=filter, sort=sort, descending=is_number)))


def item_counts(run: StoredRun) -> dict[str, int]:
    """Return how many baskets hold each item, the commonest first."""
    matrix, names, _ = run.problem().baskets
    counts = matrix.sum(axis=0)
    return {names[item]: int(counts[item]) for item in (-counts).argsort(kind="stable")}


def baskets_with(run: StoredRun, items: Sequence[str], consequent: str | None = None) -> RowSet:
    """Return the baskets that hold some items, those that also hold the consequent first."""
    problem = run.problem()
    matrix, names, numbers = problem.baskets
    held = matrix[:, [names.index(item) for item in items]].sum(axis=1) == len(items)
    chosen, leading = np.flatnonzero(held), {}
    if consequent is not None:
        has = matrix[chosen][:, [names.index(consequent)]].toarray().ravel()
        chosen = chosen[np.argsort(~has, kind="stable")]
        leading["has consequent"] = np.where(np.sort(has)[::-1], "yes", "no")
    if problem.layout != "categories":
        own, spelled = matrix[chosen], np.array(names, object)
        lists = (spelled[own.indices[start:end]] for start, end in pairwise(own.indptr))
        leading["items"] = np.array(list(map(", ".join, lists)), object)
    table, rows = problem.table, problem.train
    if basket := BASKET.of(problem.spec):
        table = _table(table.name, table.frame[[basket]])
        rows = rows[np.unique(numbers, return_index=True)[1]]
    elif problem.layout == "lists":
        del leading["items"]
    return RowSet(table, rows[chosen], leading, problem.features)


def _table(name: str, frame: pd.DataFrame) -> Table:
    kinds = {
        str(n): Kind.NUMERIC if own.dtype.kind in "fi" else Kind.TEXT for n, own in frame.items()
    }
    return Table(
        name=name, frame=frame, columns={n: Column(name=n, kind=k) for n, k in kinds.items()}
    )
