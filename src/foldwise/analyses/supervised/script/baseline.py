"""The script's baseline score, and its score on the rows that --where removed too."""

from __future__ import annotations

from textwrap import indent

from foldwise.analyses.supervised.script.groups import times_of
from foldwise.analyses.supervised.script.splits import each_fold, untrimmed_folds
from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.engine.metrics import METRICS
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import BaselineRule
from foldwise.engine.spec import Task
from foldwise.exports.script import column


def baseline_metric(problem: Problem) -> str:
    """Return the metric in which the script scores the baseline."""
    if METRICS[problem.metric].needs_quantile:
        return "pinball"
    return "mse" if problem.task is Task.REGRESSION else "accuracy"


def mean_baseline(source: Source, problem: Problem, groups: dict[str, Code]) -> list[str]:
    """Return the statements that set `baseline` to the score of the mean or commonest class."""
    regression = problem.task is Task.REGRESSION
    folds = call(
        "sklearn.model_selection:cross_val_score",
        call("sklearn.dummy:DummyRegressor" if regression else "sklearn.dummy:DummyClassifier"),
        *map(Code, ("X_train", "y_train")),
        cv=Code(untrimmed_folds(problem)),
        scoring="neg_mean_squared_error" if regression else "accuracy",
        **groups,
    )
    sign = "-" if regression else ""
    return [source.assign("baseline_folds", folds), f"baseline = {sign}baseline_folds.mean()"]


def baseline_by_hand(source: Source, problem: Problem, rule: BaselineRule) -> list[str]:
    """Return the statements that set `baseline` to the score of any rule, in a loop."""
    values, predicted = "train[[target]]", "guess[target]"
    if problem.task is Task.MULTILABEL:
        values, predicted = "y_train", "(guess > 0.5).astype(int)"
    elif problem.task is not Task.REGRESSION:
        labels = source.flat(problem.target.labels.tolist())
        values = f"pd.DataFrame({{label: y_train == label for label in {labels}}})"
        predicted = "guess.idxmax(axis=1)"
    weights = column("train", problem.spec.weight) if problem.spec.weight else "1.0"
    body = [
        "known, scored = rows.iloc[fit], rows.iloc[held]",
        "last = known[known.time == known.time.max()]" if rule.latest else "last = known",
        "mean = weighted.loc[last.index].sum() / last.weight.sum()",
        "guess = pd.DataFrame(dict(mean), scored.index)",
    ]
    parts = {"weight": weights} | ({"time": times_of(problem, "train")} if rule.latest else {})
    if rule.quantile:
        dummy = call("sklearn.dummy:DummyRegressor", strategy="quantile", quantile=rule.quantile)
        weight = ", sample_weight=known.weight" if problem.spec.weight else ""
        body[1:] = [
            f"dummy = {source.flat(dummy)}",
            f"dummy.fit(known, y_train.iloc[fit]{weight})",
            "guess = {target: dummy.predict(scored)}",
        ]
    if rule.series:
        parts["series"] = f"train.groupby({source.flat(list(rule.series))}, dropna=False).ngroup()"
        body += [
            'last = known[known.time == known.groupby("series").time.transform("max")]',
            "sums = weighted.loc[last.index].groupby(last.series).sum()",
            'own = sums.div(last.groupby("series").weight.sum(), axis=0)',
            "guess = own.reindex(scored.series).set_axis(scored.index).fillna(guess)",
        ]
    if rule.column:
        given = f"{column('train', rule.column)}.iloc[held]"
        body.append(f"guess[target] = {given}.astype(float).fillna(guess[target])")
    alpha = f", alpha={problem.quantile}" if baseline_metric(problem) == "pinball" else ""
    score = source.name(f"sklearn.metrics:{METRICS[baseline_metric(problem)].function}")
    size = "scored.weight.sum()" if problem.validation.pooled else "1"
    body += [
        f"predicted = {predicted}",
        f"found = {score}(y_train.iloc[held], predicted{alpha}, sample_weight=scored.weight)",
        f"baseline_folds.append((found, {size}))",
    ]
    rows = call(
        "pandas:DataFrame", {name: Code(text) for name, text in parts.items()}, Code("train.index")
    )
    folds = untrimmed_folds(problem) if problem.spec.fit_where else each_fold(problem)
    return [
        *["# By time, repeating the latest known value is a stronger baseline."] * rule.latest,
        source.assign("rows", rows),
        *[f"weighted = {values}.mul(rows.weight, axis=0)"] * (not rule.quantile),
        "baseline_folds = []",
        f"for fit, held in {folds}:",
        indent("\n".join(body), "    "),
        "found, sizes = zip(*baseline_folds)",
        f"baseline = {source.name('numpy:average')}(found, weights=sizes)",
    ]


def all_rows_score(source: Source, problem: Problem, digits: str) -> list[str]:
    """Return the statements that print the folds' RMSE with the trimmed rows put back."""
    lines = [
        "# New rows cannot be chosen by their target, so score the trimmed ones too.",
        "actual, predicted = zip(*held_out)",
        "actual = pd.concat(actual)",
        'rows = untrimmed.loc[["train"]]' if problem.spec.test_file else "rows = untrimmed",
    ]
    if time := problem.split.time:
        lines += [
            f"period = data.loc[actual.index, {literal(time)}]",
            f"rows = rows[{column('rows', time)}.between(period.min(), period.max())]",
        ]
    lines += [
        'trimmed = rows.drop(data.index, errors="ignore")',
        "share = len(actual) / (len(rows) - len(trimmed))",
        f"weight = {source.name('numpy:repeat')}([1, share], [len(actual), len(trimmed)])",
        "actual = pd.concat([actual, trimmed[target]])",
        "predicted = np.concatenate([*predicted, model.predict(trimmed[features])])",
    ]
    if problem.spec.weight:
        lines.append(f"weight = weight * rows.loc[actual.index, {literal(problem.spec.weight)}]")
    rmse = source.name("sklearn.metrics:root_mean_squared_error")
    return [
        *lines,
        f"all_rows = {rmse}(actual, predicted, sample_weight=weight)",
        f'print(f"\\nRMSE on all rows: {{all_rows:{digits}}}")',
    ]
