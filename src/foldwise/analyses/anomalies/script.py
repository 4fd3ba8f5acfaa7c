"""A search for anomalies as code that gives the same scores without foldwise."""

from collections.abc import Sequence

from foldwise.analyses.anomalies.problem import AnomalyProblem, pipeline_call
from foldwise.analyses.matrix import chunk_rows
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Source
from foldwise.exports.data_files import DataFile
from foldwise.exports.script import Section, column, opening
from foldwise.runs.store.run import StoredRun

_SCORES = '''\
def predict(rows, size={size}):
    """Return the anomaly score of each row, which is higher for odder rows."""
    parts = (rows[features].iloc[at : at + size] for at in range(0, len(rows), size))
    return -np.concatenate([pipeline.score_samples(part) for part in parts])


scores = predict(data)
ranked = data.assign(anomaly_score=scores).iloc[np.argsort(-scores, kind="stable")]
print(ranked.head(10))'''


def sections(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    problem: AnomalyProblem = run.problem()
    first = opening(run, source, files)
    fit = [
        source.assign("pipeline", pipeline_call(problem)),
        f"pipeline.fit({problem.sample_code(source)})",
    ]
    source.name("numpy:concatenate")
    return [
        *first,
        Section("Fit the model.", "\n".join(fit) + "\n"),
        Section("Rank the rows.", _SCORES.format(size=chunk_rows(problem))),
        Section("Score the ranking against the label.", "\n".join(_agreement(problem, source))),
    ]


def _agreement(problem: AnomalyProblem, source: Source) -> list[str]:
    if problem.label is None:
        return []
    return [
        f"labels = {column('data', problem.label)}",
        f"is_known = labels.dropna().isin([{literal(problem.positive)}])",
        f"roc_auc = {source.name('sklearn.metrics:roc_auc_score')}"
        "(is_known, scores[labels.notna()])",
        'print("roc_auc", roc_auc)',
    ]
