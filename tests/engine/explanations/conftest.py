import pytest

import foldwise
from foldwise.runs.store.root import Store
from foldwise.views.stored import run_context


class Explained:
    """A trained run, which answers explanations as the store gives them back."""

    def __init__(self, run):
        self.stored = Store().find(run.id)
        self.explain = run_context(self.stored).explain
        self.result = self.stored.result()
        self.problem = self.stored.problem()
        self.pipeline = run.pipeline
        self.document = run.to_dict


@pytest.fixture
def explained():
    def explained(source, target="y", **options):
        return Explained(foldwise.train(source, target=target, jobs=1, **{"folds": 2, **options}))

    return explained
