from foldwise.engine.search.strategies import STRATEGIES, Batch, Strategy


class FirstFoldDecides:
    def __init__(self, search, folds):
        self.candidates, self.folds = search.candidates(), folds

    def next_batch(self, scores):
        if not scores:
            return Batch(self.candidates, [0])
        best = min(self.candidates, key=lambda each: scores[each.key].by_fold[0])
        return Batch([best], range(1, self.folds)) if scores[best.key].mean is None else None


def test_a_strategy_chooses_the_folds_and_eliminates_candidates(run_training, monkeypatch):
    options = {"target": "species", "model": "tree", "grid": "max_depth=1,3"}
    full = run_training("iris", **options).result
    monkeypatch.setitem(STRATEGIES, "grid", Strategy(FirstFoldDecides, adaptive=True))
    stump, deeper = run_training("iris", **options).result.search
    assert (stump.eliminated, stump.mean, stump.error) == (True, None, None)
    assert stump.folds == (full.search[0].folds[0], None, None, None, None)
    assert deeper == full.search[1]
