"""What the report says of a supervised run."""

from foldwise.analyses.supervised.plain_report import opening
from foldwise.analyses.supervised.views.scope import row_account
from foldwise.analyses.supervised.views.search import race_sentence
from foldwise.codegen.source import Source
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.result import Result
from foldwise.engine.threshold_rule import describe_rule
from foldwise.engine.training.build_result import winner_of
from foldwise.exports.report.sections import Part, ReportFacts
from foldwise.runs.store.run import StoredRun
from foldwise.text.numbers import count, score
from foldwise.views.split import split_sentence


def report_facts(run: StoredRun) -> ReportFacts:
    result: Result = run.result()
    if result.test is not None:
        test = f"test set opened {count(result.test.looks, 'time')}"
    else:
        test = "test set sealed" if result.rows.test else "no test set"
    task = f"{result.task} (positive {result.positive})" if result.positive else result.task
    design = [
        ("model", result.model),
        ("task", f"{result.task}: {result.task_reason}"),
        ("validation", result.validation),
        ("baseline", result.baseline_rule.name(result.task)),
        ("split", split_sentence(result.split).removeprefix("Split ").removesuffix(".")),
        ("ranked by", METRICS[result.metric].label),
        ("seed", str(run.spec.seed)),
    ]
    if result.rounds:
        design.append(("search", race_sentence(result).removesuffix(".").lower()))
    if run.spec.calibrate:
        design.append(("calibration", "a sigmoid, fitted on folds inside each fit"))
    if run.spec.self_train:
        design.append(("self-training", "each fit labels the unlabelled rows that it is sure of"))
    if rule := run.spec.threshold:
        design.append(("threshold", f"{score(result.threshold)}: {describe_rule(rule)}"))
    parts = []
    if result.model != AUTO:  # A blend has no single pipeline.
        pipeline = Source().assign("pipeline", pipeline_call(run.problem(), winner_of(result)))
        parts.append(Part("Fitted inside each fold", (), code=pipeline))
    return ReportFacts(
        title=f"{result.model} → {', '.join(result.target)}",
        summary=(task, f"{result.validation}, {count(result.rows.train, 'row')}", test),
        rows=row_account(result),
        design=design,
        parameters=result.params,
        parts=tuple(parts),
        opening=opening,
    )
