"""The baskets in a table, and the support and confidence to look for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from foldwise.analyses.items.problem import (
    ITEM_NAMES,
    ItemProblem,
    check_distinct,
    column_named,
    rows_with,
)
from foldwise.analyses.rules.baskets import basket_matrix
from foldwise.analyses.rules.columns import choose_columns, commonest_separator, list_separator
from foldwise.analyses.rules.limits import usual_limits
from foldwise.analyses.rules.options import BASKET, CONFIDENCE, ITEM, MAX_ITEMS, SUPPORT
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.notices import PARTIAL_BASKETS
from foldwise.engine.options import change
from foldwise.engine.predictions import Array
from foldwise.engine.problem.features import with_own_names
from foldwise.engine.spec import Spec
from foldwise.errors import InputError

_BASKET_NAMES = (
    r"(basket|order|invoice|transaction|trans|receipt|bill|cart|session|visit)(id|no|number)?|tid",
    r"(user|customer|member|client)(id|no|number)?|id",
)
_MANY_BASKETS = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class RulesProblem(ItemProblem):
    layout: str
    """pairs (a row for each item), or with a row for each basket: lists, slots, ticks or
    categories."""
    columns: dict[str, dict[str, Any]]
    """How each column holds items, as `columns.py` describes."""

    @cached_property
    def baskets(self) -> tuple[Any, list[str], Array]:
        """Which basket holds which item, the items' names, and the basket of each used row."""
        return basket_matrix(self.X.iloc[self.train], self.columns, BASKET.of(self.spec))

    @property
    def limits(self) -> tuple[float, float, int | None]:
        """The least support and confidence, and the most items."""
        return SUPPORT.of(self.spec), CONFIDENCE.of(self.spec), MAX_ITEMS.of(self.spec)


def build_problem(table: Table, spec: Spec) -> RulesProblem:
    spec = with_own_names(table, spec)
    basket, item = _basket_and_item(table, spec)
    spec = change(spec, {"basket": basket, "item": item})
    rows, rows_left_out = rows_with(table, spec, (basket, item) if basket and item else ())
    free = [name for name in spec.features or table.columns if name not in spec.drop]
    columns: dict[str, dict[str, Any]]
    why: dict[str, str] = {}
    if item:
        layout = "pairs" if basket else "lists"
        columns = {item: {} if basket else {"split": commonest_separator(table.frame[item])}}
    else:
        layout, columns, why = choose_columns(table, rows, free, bool(spec.features))
    features = (*([basket] if basket else []), *columns)
    why = dict.fromkeys(table.columns, "not chosen" if spec.features else "holds no items") | why
    why |= dict.fromkeys(spec.drop, "dropped")
    remarks = []
    if basket and table.layout.sampled_from:
        advice = "To use fewer baskets, choose whole ones with --where."
        message = f"A sample of rows leaves baskets incomplete, so supports are too low. {advice}"
        remarks.append(PARTIAL_BASKETS.alert(message, (basket,)))
    problem = RulesProblem(
        table=table,
        spec=spec,
        used=rows,
        features=features,
        left_out={name: reason for name, reason in why.items() if name not in features},
        rows_left_out=rows_left_out,
        remarks=tuple(remarks),
        layout=layout,
        columns=columns,
    )
    matrix = problem.baskets[0] if columns else None
    if matrix is None or not matrix.nnz or matrix.sum(axis=1).max() < 2:
        raise InputError(
            f"No basket in {table.name} has two items. If it has a row for each item, name its "
            "columns with --basket and --item. If each line is a basket, add --basket-lines.",
            "basket",
        )
    if matrix.shape[0] < 2:
        raise InputError(f'"{basket}" names only one basket. Choose another column.', "basket")
    if SUPPORT.of(spec) is not None:
        return problem
    support, max_items = usual_limits(matrix, MAX_ITEMS.of(spec), spec.seed)
    chosen = replace(problem, spec=change(spec, {"support": support, "max_items": max_items}))
    vars(chosen)["baskets"] = problem.baskets
    return chosen


def _basket_and_item(table: Table, spec: Spec) -> tuple[str | None, str | None]:
    """Return the columns as they were named, or as their names or a table of just two suggest."""
    basket, item = (own.of(spec) and table.find(own.of(spec), own.name) for own in (BASKET, ITEM))
    check_distinct({"basket": basket, "item": item})
    if spec.features and (basket or item):
        message = "Give --features for a row a basket, or --basket and --item, but not both."
        raise InputError(message, "features")
    if spec.features or (basket and item):
        return basket, item
    taken = {basket, item, *spec.drop}
    free = [name for name in table.columns if name not in taken]
    item = item or column_named(table, ITEM_NAMES, taken)
    if basket:
        if not (item or len(free) == 1):
            raise InputError("Name the column of items too, with --item.", "item")
        return basket, item or free[0]
    guess = column_named(table, _BASKET_NAMES, {*taken, item})
    is_pair = len(free) == 2 and not ITEM.of(spec)
    if is_pair and not guess and table.frame[free[0]].nunique() > _MANY_BASKETS:
        guess = free[0] if table.columns[free[1]].kind is Kind.CATEGORY else None
    if is_pair and guess:
        item = item or next(name for name in free if name != guess)
    repeats = guess and table.frame[guess].count() > 1.2 * table.frame[guess].nunique()
    if repeats and item and item != guess and not list_separator(table.frame[item]):
        return guess, item
    return None, item if ITEM.of(spec) else None
