"""The views of association rules."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter

from foldwise.analyses.rules.listing import arranged, baskets_with, item_counts, rules_table
from foldwise.analyses.rules.result import Rule, RulesResult
from foldwise.charts.chart import Axis, Bars, Plot, Series
from foldwise.text.numbers import count, fixed, percent
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.lazy_list import lazy
from foldwise.views.links import Link, Rows
from foldwise.views.lists import all_bars, more
from foldwise.views.result_view import Choice, RunContext, Tile, result_view

Run = RunContext[RulesResult]

_MOST_LISTED = 300
_MOST_POINTS = 2000
_ON_OVERVIEW = {"small": 10, "usual": 15, "large": 25}
_SORTS = {
    "lift": "lift",
    "confidence": "confidence",
    "held out": "held_out",
    "support": "support",
    "antecedent": "antecedent",
    "consequent": "consequent",
}
_LAYOUTS = {
    "pairs": "The rows with the same {0} are a basket, and {1} names the item.",
    "lists": "Each row is a basket, with a list of its items.",
    "slots": "Each row is a basket, with an item in each cell.",
    "ticks": "Each row is a basket, and each ticked column is an item.",
    "categories": "Each row is a basket, and each column's value is an item.",
}
_MEASURES = (
    "Support is the share of baskets that hold the whole rule. Confidence is the share of those "
    "with the antecedent that also hold the consequent, and lift is that over the consequent's "
    "share of all baskets. Held out is the confidence in the half of the baskets that did not "
    "yield the rule. Large baskets hold more of everything, so a rule that holds is marked "
    '"size?" unless it also holds against baskets of the same sizes. Enter shows its baskets.'
)

SORT = Choice("sort", lambda run: tuple(_SORTS), shared=True)
FILTER = Choice(
    "filter",
    lambda run: ("", "lift>2"),
    free=True,
    help="Part of an item's name, or such as consequent=milk and lift>2 and support>0.01.",
    check=lambda text: arranged(rules_table(()), text, "lift"),
    shared=True,
)


def _has_rules(result: RulesResult) -> bool:
    return bool(result.rules)


def _main(result: RulesResult) -> list[int]:
    """Return the positions of the unfolded rules: those that hold, if any do."""
    wanted = result.holding > 0
    rules = enumerate(result.rules)
    return [at for at, rule in rules if rule.folded_under is None and rule.holds == wanted]


def _words(rule: Rule) -> str:
    return f"{rule.condition} → {rule.consequent}"


def _holds(rule: Rule) -> str:
    return "yes" if rule.beyond_size else "size?" if rule.holds else "no"


def _grid(
    run: Run, positions: Sequence[int], words: Callable[[Rule], str] = _words
) -> tuple[Grid, Link]:
    rules = [run.result.rules[at] for at in positions]
    marks = len(set(map(_holds, rules))) > 1 or any(_holds(rule) == "size?" for rule in rules)
    decimals = 1 if run.result.min_support >= 0.001 else 2

    def cells(rule: Rule) -> tuple[str, ...]:
        return (
            *(words(rule), percent(rule.support, decimals)),
            *(percent(rule.confidence), percent(rule.held_out_confidence), fixed(rule.lift, 2)),
            *([_holds(rule)] * marks),
        )

    widest = [cells(max(rules, key=attrgetter(by))) for by in ("lift", "support") if rules]
    rows = lazy(len(rules), lambda at: cells(rules[at]), widest)
    header = ("rule", "support", "conf.", "held out", "lift", "holds")
    grid = Grid(header[: 5 + marks], rows, text_columns=(0, 5), wrap=True)

    def opens(row: int) -> Rows:
        rule = rules[row]
        find = partial(baskets_with, run.stored, rule.antecedent, rule.consequent)
        return Rows(f"Baskets with {rule.condition}: {rule.count:,} have {rule.consequent}", find)

    return grid, Link(grid, opens)


def _listed(run: Run, title: str, among: Sequence[int], filter: str, sort: str) -> View:
    result, cache, wanted = run.result, run.stored.cache, set(among)
    if "rules" not in cache:
        cache["rules"] = rules_table(result.rules)
    found = [at for at in arranged(cache["rules"], filter, _SORTS[sort]) if at in wanted]
    parts = [f"{title}: {len(among):,}", *([f"{len(found):,} with {filter}"] * bool(filter))]
    parts.append(f"by {sort}")
    grid, link = _grid(run, found[:_MOST_LISTED])
    rest, to_all = more(len(found) - _MOST_LISTED, title, lambda: _grid(run, found)[1])
    blocks: list[Block] = [Line(" · ".join(parts), "muted"), *([grid] if found else [])]
    doubt = [] if result.holding else [Line(result.verdict, "warning")]
    return View(title, (*doubt, *blocks, *rest), (link, *to_all) if found else ())


def _summary(run: Run) -> tuple[Line, ...]:
    result = run.result
    limits = f"Support from {result.min_support:g}, confidence from {result.min_confidence:g}"
    limits += f", at most {result.max_items} items" if result.max_items else ""
    folded = sum(rule.folded_under is not None for rule in result.rules)
    folds = f" {count(folded, 'rule')} folded under simpler ones." if folded else ""
    unsure = sum(_holds(rule) == "size?" for rule in result.rules)
    size = f' For the {unsure:,} marked "size?", basket size is not ruled out.' if unsure else ""
    return (
        Line(result.verdict + size, "good" if result.holding else "warning"),
        Line(f"{_LAYOUTS[result.layout].format(*result.features)} {limits}.{folds}", "muted"),
    )


def _panes(run: Run) -> list[list[Tile]]:
    verdict = [Tile("Verdict", "alerts", partial(_summary, run))]
    commonest = Tile("Commonest items", "items", lambda: items.draw(run).blocks[:1])
    if not run.result.rules:
        return [verdict, [commonest]]
    best = Tile("By lift", "rules", lambda: _grid(run, _main(run.result)[:10])[:1])
    return [verdict, [best], [Tile("Support and confidence", "map"), commonest]]


@result_view(
    "overview",
    "Overview",
    "Overview",
    help="Whether any rule is more than chance, and the strongest ones. A rule holds if half of "
    "the baskets yield it and the other half confirm a lift above 1, "
    f"allowing for all the rules that were tried. {_MEASURES}",
    panes=_panes,
)
def overview(run: Run) -> View:
    title = run.stored.analysis.headline(run.result)
    grid, link = _grid(run, _main(run.result)[: _ON_OVERVIEW[run.room]])
    return View(title, (*_summary(run), grid), (link,)) if grid.rows else View(title, _summary(run))


@result_view(
    "rules",
    "Main rules",
    "Rules",
    help=f"The rules that hold, without those that a simpler rule accounts for. {_MEASURES}",
    applies=_has_rules,
    choices=(FILTER, SORT),
)
def main_rules(run: Run, filter: str, sort: str) -> View:
    title = "Unfolded rules that hold" if run.result.holding else "Unfolded rules"
    return _listed(run, title, _main(run.result), filter, sort)


@result_view(
    "all-rules",
    "All rules",
    "Rules",
    order=1,
    help="Every rule that reaches the support and confidence, as Apriori lists them. One that "
    "does not hold may be chance, or have too few baskets to tell.",
    applies=_has_rules,
    choices=(FILTER, SORT),
)
def all_rules(run: Run, filter: str, sort: str) -> View:
    return _listed(run, "All rules", range(len(run.result.rules)), filter, sort)


@result_view(
    "folded",
    "Folded",
    "Rules",
    order=2,
    help="Under each rule, the longer ones that add items to its antecedent without clearly "
    "raising its confidence.",
    applies=lambda result: any(rule.folded_under is not None for rule in result.rules),
)
def folded(run: Run) -> View:
    rules, under = run.result.rules, defaultdict(list)
    for at, rule in enumerate(rules):
        if rule.folded_under is not None:
            under[rule.folded_under].append(at)
    simpler = sorted(under, key=lambda at: (not rules[at].holds, at))
    positions = [own for at in simpler for own in (at, *under[at])]

    def words(rule: Rule) -> str:
        if rule.folded_under is None:
            return _words(rule)
        extra = {*rule.antecedent} - {*rules[rule.folded_under].antecedent}
        return f"… + {' + '.join(sorted(extra))}"

    grid, link = _grid(run, positions[:_MOST_LISTED], words)
    left_out = len(positions) - _MOST_LISTED
    rest, to_all = more(left_out, "Folded", lambda: _grid(run, positions, words)[1])
    about = Line(f"{count(len(under), 'rule')} with others folded in", "muted")
    return View("Folded", (about, grid, *rest), (link, *to_all))


@result_view(
    "map",
    "Map",
    "Rules",
    order=3,
    help="Each rule's support and confidence. The rules that do not hold are usually those of low "
    "support, where a high confidence comes easily by chance.",
    applies=_has_rules,
)
def rule_map(run: Run) -> View:
    series = []
    for holds, label in ((False, "not confirmed"), (True, "holds")):
        rules = [rule for rule in run.result.rules if rule.holds == holds]
        if rules := rules[:: 1 + len(rules) // _MOST_POINTS]:
            points = [rule.support for rule in rules], [rule.confidence for rule in rules]
            series.append(Series(*points, label, "points", colour=int(not holds)))
    low, high = (end(rule.support for rule in run.result.rules) for end in (min, max))
    marks = (step / 10**power for power in range(7, -1, -1) for step in (1, 2, 5))
    ticks = tuple((mark, f"{100 * mark:g}%") for mark in marks if low <= mark <= high)
    axes = Axis("support", log=True, ticks=ticks if ticks[1:] else ()), Axis("confidence")
    return View("Map", (Plot("Support and confidence", tuple(series), *axes),))


@result_view(
    "items",
    "Items",
    "Items",
    help="The share of baskets that hold each of the commonest items. Enter shows those baskets.",
)
def items(run: Run) -> View:
    def listed(counts: Mapping[str, int]) -> tuple[Bars, Callable[[int], Rows]]:
        names, shares = list(counts), [many / run.result.baskets for many in counts.values()]

        def opens(row: int) -> Rows:
            find = partial(baskets_with, run.stored, [names[row]])
            return Rows(f"Baskets with {names[row]}", find)

        return Bars("Commonest items", names, shares, [percent(own, 1) for own in shares]), opens

    bars, opens = listed(run.result.commonest_items)
    left_out = run.result.items - len(bars.labels)
    rest, to_all = more(left_out, "Items", lambda: all_bars(*listed(item_counts(run.stored))))
    return View("Items", (bars, *rest), (Link(bars, opens), *to_all))
