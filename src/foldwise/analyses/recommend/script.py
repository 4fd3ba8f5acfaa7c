"""A recommender as code that gives the same scores and lists, with the run's parameters."""

from collections.abc import Sequence

from foldwise.analyses.items.problem import spelled
from foldwise.analyses.items.script import definitions
from foldwise.analyses.recommend import models
from foldwise.analyses.recommend.problem import SCORED_USERS, RecommendProblem
from foldwise.codegen.call import call
from foldwise.codegen.source import Code, Source
from foldwise.exports.data_files import DataFile
from foldwise.exports.script import Section, opening
from foldwise.runs.store.run import StoredRun

_FUNCTIONS = (
    *(spelled, models.gather_pairs, models.hold_out, models.item_weights, models.rows_of),
    *(models.fit, models.top_lists, models.reasons, models.held_out_ranks, models.user_scores),
)
_SCORE = """\
def scores_of(model):
    scores = user_scores(held_out_ranks(model, held))
    return {name: float(values.mean()) for name, values in scores.items()}


metrics = scores_of(fit(training, size, seed, **params))
baseline = scores_of(fit(training, size, seed))
print("model", metrics)
print("most popular", baseline)"""
_RECOMMEND = '''\
model = fit(pairs, size, seed, **params)
codes = {name: code for code, name in enumerate(users)}


def recommend(user, length=10):
    """Return a user's top items, each with the liked item behind it, or None if it is popular."""
    liked = seen = sparse.csr_array((1, len(items)), dtype=np.float32)
    if (code := codes.get(spelled(user))) is not None:
        liked, seen = model["liked"][[code]], model["seen"][[code]]
    [(top, scores)] = top_lists(model, liked, seen, length)
    because = reasons(model, liked.indices, top, scores)
    return [(items[item], items[why] if why >= 0 else None) for item, why in zip(top, because)]


print(users[0], recommend(users[0]))'''


def sections(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    problem: RecommendProblem = run.problem()
    split = [
        source.assign("pairs, users, items", call(":gather_pairs", Code("X"), **problem.roles)),
        f"size, seed = (len(users), len(items)), {problem.spec.seed}",
        f"training, held = hold_out(pairs, {SCORED_USERS}, seed)",
    ]
    params = source.assign("params", run.result().params)
    return [
        *opening(run, source, files),
        definitions(source, *_FUNCTIONS),
        Section("Hold out one liked item of each user.", "\n".join(split)),
        Section("Score the model beside the most popular items.", f"{params}\n\n\n{_SCORE}"),
        Section("Fit on all rows, and recommend.", _RECOMMEND),
    ]
