"""How the script names each row's group and time."""

from __future__ import annotations

from foldwise.codegen.literals import literal
from foldwise.codegen.source import Source
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.grouping import ignored_columns
from foldwise.exports.script import column


def groups_of(problem: Problem, frame: str) -> str | None:
    """Return the expression for the groups of a variable's rows, if they have any."""
    if needs_codes(problem):
        return f"group_of.loc[{frame}.index]"
    return problem.split.group and column(frame, problem.split.group)


def times_of(problem: Problem, frame: str) -> str:
    """Return the expression for the times of a variable's rows."""
    assert problem.split.time is not None
    ranked = '.rank(method="dense", na_option="top")' if has_undated_rows(problem) else ""
    return column(frame, problem.split.time) + ranked


def has_undated_rows(problem: Problem) -> bool:
    """Return whether some rows take part without a time, as they do if it was guessed."""
    times = problem.splitter.times
    return times is not None and bool((times[problem.all_rows] < 0).any())


def number_groups(source: Source, problem: Problem, *, from_copy: bool) -> list[str]:
    """Return the statements that set `group_of`, unless a column of the table will do."""
    if not needs_codes(problem):
        return []
    if from_copy:
        return [f"group_of = data.pop({literal(codes_column(problem))})"]
    split, lines = problem.split, []
    if split.group:
        where = source.name("numpy:where")
        lines += [
            "# A row with no group is a group of its own.",
            f"codes = pd.factorize({column('data', split.group)}, sort=True)[0]",
            f"codes = {where}(codes < 0, len(data) + np.arange(len(data)), codes)",
        ]
    if split.copies:
        lines += [
            "# Rows that are equal in all other columns are copies, and stay on one side.",
            source.assign("ignored", list(ignored_columns(problem.spec, split))),
            "compared = [name for name in data if name not in ignored]",
            "copies = data.groupby(compared, dropna=False).ngroup().to_numpy()",
        ]
    if split.group and split.copies:
        graph = source.name("scipy.sparse:coo_array")
        components = source.name("scipy.sparse.csgraph:connected_components")
        lines += [
            "ends = (codes, copies + 2 * len(data))  # groups that share a copy become one",
            f"links = {graph}((np.ones(len(data)), ends), shape=(3 * len(data),) * 2)",
            f"copies = {components}(links, directed=False)[1][codes]",
        ]
    codes = "pd.factorize(copies)[0]" if split.copies else "codes"
    return [*lines, f"group_of = pd.Series({codes}, data.index)"]


def codes_column(problem: Problem) -> str:
    """Return the name under which a copy of the table holds each row's group."""
    name = "group"
    while name in problem.table.columns:
        name += "_"
    return name


def needs_codes(problem: Problem) -> bool:
    """Return whether the groups are other than the values of one column."""
    group = problem.split.group
    ungrouped = group and problem.table.frame[group].iloc[problem.all_rows].hasnans
    return problem.split.copies or bool(ungrouped)
