"""The views of a recommender."""

from collections.abc import Sequence
from functools import partial

from foldwise.analyses.recommend.explanations import item_list, user_list
from foldwise.analyses.recommend.options import LIKED, RATING, TOP
from foldwise.analyses.recommend.result import RecommendResult
from foldwise.charts.chart import Axis, Bars, Plot, Series
from foldwise.text.numbers import count, fixed, percent, score
from foldwise.text.safe import shorten
from foldwise.views.blocks import BarColumn, Block, Grid, Line, View
from foldwise.views.links import Link, OtherView, WholeList
from foldwise.views.lists import first_bars
from foldwise.views.result_view import Choice, RunContext, Tile, result_view
from foldwise.views.summary import spell_params

Run = RunContext[RecommendResult]

_LABELS = {"hit_rate": "hit rate at 10", "ndcg": "NDCG at 10"}
_MOST_BARS = 50


def _users(run: Run) -> list[str]:
    cache = run.stored.cache
    if "users" not in cache:
        cache["users"] = run.stored.arrays("users")["name"].tolist()
    return cache["users"]  # type: ignore[no-any-return]


def _popularity(run: Run) -> dict[str, int]:
    """Return how many users liked each item, the most popular first."""
    cache = run.stored.cache
    if "items" not in cache:
        items = run.stored.arrays("items")
        order = (-items["popularity"]).argsort(kind="stable")
        cache["items"] = dict(zip(*(own[order].tolist() for own in items.values()), strict=True))
    return cache["items"]  # type: ignore[no-any-return]


USER = Choice("user", _users, free=True, help="A user, as the table names them.", arrows=True)
ITEM = Choice("item", lambda run: list(_popularity(run)))


def _to_items(block: Block, names: Sequence[str]) -> tuple[Link]:
    return (Link(block, lambda row: OtherView("item", {"item": names[row]})),)


def _scores(run: Run) -> tuple[Block, ...]:
    result = run.result
    rows = [
        (label, *map(score, (result.metrics[n], result.spread[n], result.baseline.metrics[n])))
        for n, label in _LABELS.items()
    ]
    which = "The latest" if result.held_out == "latest" else "One random"
    facts = f"{which} liked item of each of {count(result.scored_users, 'user')} was held out."
    if rating := RATING.of(run.spec):
        share = percent(result.liked_pairs / result.pairs)
        facts += f" Liked means {rating} of {LIKED.of(run.spec):g} or more: {share} of pairs."
    chosen = f" {spell_params(result.params)}{', tuned without them' * bool(result.search)}."
    return (
        Grid(("", "model", "±se", "most popular"), rows),
        Line(result.verdict, "good" if result.beats_baseline else "warning"),
        Line(facts + chosen, "muted"),
    )


def _hits(run: Run) -> Plot:
    lengths, result = range(1, TOP + 1), run.result
    series = (
        Series(lengths, result.hit_rates, result.model),
        Series(lengths, result.baseline.hit_rates, "most popular", colour=1),
    )
    limits = (0, 1.1 * max(result.hit_rates[-1], result.baseline.hit_rates[-1], 0.01))
    return Plot("Hit rate", series, Axis("items in the list", whole=True), Axis(limits=limits))


def _panes(run: Run) -> list[list[Tile]]:
    hits = Tile("Hit rate", "popular", lambda: (_hits(run),))
    return [
        [Tile("Held-out items", "alerts", partial(_scores, run))],
        [hits, Tile("Most popular", "popular")],
        [Tile("A user's top ten", "user")],
    ]


@result_view(
    "overview",
    "Overview",
    "Overview",
    help="One liked item of each user is hidden, and the model ranks all the items that the user "
    "has not seen. The hit rate is how often the hidden one is in the top ten. NDCG also rewards "
    "a higher place: 1 for first, and 0.29 for tenth. A model is worth having only if it clearly "
    "beats recommending the most popular items to everyone.",
    panes=_panes,
)
def overview(run: Run) -> View:
    grid, *notes = _scores(run)
    title = run.stored.analysis.headline(run.result)
    return View(title, (grid, *notes, _hits(run)), (Link(grid, lambda _: _by_length(run.result)),))


def _by_length(result: RecommendResult) -> WholeList:
    """Return what lists the hit rate of each length of list, from which both scores follow."""
    pairs = enumerate(zip(result.hit_rates, result.baseline.hit_rates, strict=True), 1)
    rows = [(f"top {length}", *map(score, rates)) for length, rates in pairs]
    grid = Grid(("", result.model, "most popular"), rows, charts=(BarColumn(result.hit_rates, 1),))
    title = "Hit rate by the length of the list"
    return WholeList(title, lambda: Link(grid, lambda _: None), leads_on=False)


@result_view(
    "user",
    "For a user",
    "Users",
    help="A user's top ten, from the model fitted on all rows. Beside each is the liked item that "
    "adds most to its score. A new user gets the most popular items. Enter opens an item.",
    choices=(USER,),
    lists_rows=True,
)
def for_user(run: Run, user: str) -> View:
    found = run.explain(user_list, user=(user := user.strip()))
    name = f"{run.result.features[0]} {shorten(user, 40)}"
    if found.is_new:
        about = Line(f"{name} is new, and gets the most popular items.", "info")
    else:
        examples = f": {', '.join(found.examples)}" if found.liked else ", and gets popular ones"
        about = Line(shorten(f"{name} liked {count(found.liked, 'item')}{examples}.", 150))
    if not found.rows:
        return View(f"Top ten for {name}", (about, Line("They have seen every item.", "info")))
    rows = [(item, why, fixed(own, 3) if own else "") for item, own, why in found.rows]
    grid = Grid(("recommended", "because of", "score"), rows, text_columns=(0, 1))
    return View(f"Top ten for {name}", (about, grid), _to_items(grid, [row[0] for row in rows]))


@result_view(
    "item",
    "Like an item",
    "Items",
    help="The ten items whose scores rise most for a user who likes this one, and how many of its "
    "users liked each of them too. Enter goes on to an item.",
    choices=(ITEM,),
)
def like_item(run: Run, item: str) -> View:
    found, title = run.explain(item_list, item=item), f"Like {shorten(item, 50)}"
    about = Line(f"{item} is liked by {count(found.liked_by, 'user')}.")
    if not found.rows:
        return View(title, (about, Line("No other item goes with it.", "info")))
    rows = [
        (other, fixed(weight, 3), f"{both:,} of {found.liked_by:,} liked it")
        for other, weight, both in found.rows
    ]
    bars = BarColumn([weight for _, weight, _ in found.rows], after=1)
    grid = Grid(("recommended", "score", "because"), rows, text_columns=(0, 2), charts=(bars,))
    return View(title, (about, grid), _to_items(grid, [row[0] for row in rows]))


@result_view(
    "popular",
    "Most popular",
    "Items",
    order=1,
    help="The items that most users liked: the baseline's list, and a new user's.",
)
def most_popular(run: Run) -> View:
    counts = _popularity(run)
    bars = Bars("Most popular, by likes", list(counts), list(counts.values()))
    return View(
        "Most popular", *first_bars(bars, _MOST_BARS, _to_items(bars, bars.labels)[0].opens)
    )
