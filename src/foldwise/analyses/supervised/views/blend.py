"""What is in the blend that `auto` made."""

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.scope import baseline_note
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Member, Result
from foldwise.text.numbers import count, percent, score
from foldwise.views.blocks import Grid, Line, View
from foldwise.views.links import Link, WholeList
from foldwise.views.lists import in_full
from foldwise.views.result_view import RunContext, result_view
from foldwise.views.summary import spell_params, spell_value

MOST_NAMED = 3


def blend_note(result: Result) -> Line | None:
    """Return the blend's heaviest models in a sentence."""
    weights: dict[str, float] = {}
    for member in result.blend:
        weights[member.model] = weights.get(member.model, 0.0) + member.weight
    heaviest = sorted((name for name in weights if weights[name]), key=lambda name: -weights[name])
    if not heaviest:
        return None
    named = ", ".join(f"{name} {percent(weights[name])}" for name in heaviest[:MOST_NAMED])
    more = f" and {len(heaviest) - MOST_NAMED} more" if heaviest[MOST_NAMED:] else ""
    return Line(f"A blend of {named}{more}.", "muted")


@result_view(
    "blend",
    "Blend",
    Group.SEARCH,
    order=-1,
    applies=lambda result: bool(result.blend),
    help="The models whose predictions are averaged, each with its weight and the score that it "
    "has alone. A weaker model can earn a place by making different mistakes. Each fold was "
    "scored with weights chosen on the other folds, and the range shows how much those differed. "
    "A good blend scores at least as well as its best member.",
)
def blend(run: RunContext[Result]) -> View:
    result = run.result
    label = METRICS[result.metric].label
    rows = [
        (member.model, percent(member.weight), _range(member), score(member.mean), _details(member))
        for member in result.blend
    ]
    header = ("model", "weight", "by fold", f"own {label}", "settings")
    title = f"{count(len(rows), 'member')}, from {count(len(result.search), 'candidate')}"
    scores = (score(each.metrics.get(result.metric)) for each in (result.cv, result.baseline))
    together = "Together: {} {} out of fold, against the baseline's {}.".format(label, *scores)
    if note := baseline_note(result):
        together += f" {note.text}"
    # Wrapped settings would leave a small screen room for only two members.
    grid = Grid(header, rows, title, text_columns=(0, 4), asides=(4,), wrap=run.room != "small")

    def opens(at: int) -> WholeList:
        member = result.blend[at]
        facts = [*zip(header[1:4], rows[at][1:4], strict=True)]
        facts += [("rows", count(member.rows))] if member.rows else []
        facts += [(name, spell_value(value)) for name, value in member.params.items()]
        facts += [(f"refitted with {n}", spell_value(v)) for n, v in member.refit_params.items()]
        return in_full(member.model, facts)

    return View("Blend", (Line(together), grid), (Link(grid, opens),))


def _range(member: Member) -> str:
    weights = member.fold_weights or (member.weight,)
    return f"{percent(min(weights))} to {percent(max(weights))}"


def _details(member: Member) -> str:
    sampled = f"on {count(member.rows, 'row')}" if member.rows else ""
    details = ", ".join(filter(None, (spell_params(member.params), sampled))) or "defaults"
    final = spell_params(member.refit_params)
    return f"{details}; refitted with {final}" if final else details
