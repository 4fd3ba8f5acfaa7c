"""A run of association rules as code that finds and checks the same rules."""

from collections.abc import Sequence

from foldwise.analyses.items.problem import spelled
from foldwise.analyses.items.script import definitions
from foldwise.analyses.rules import baskets, mining
from foldwise.analyses.rules.options import BASKET
from foldwise.analyses.rules.problem import RulesProblem
from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.datasets.formats.delimited.baskets import split_items
from foldwise.exports.data_files import DataFile
from foldwise.exports.script import Section, opening
from foldwise.runs.store.run import StoredRun

_FUNCTIONS = (
    *(spelled, baskets.column_items, baskets.basket_matrix),
    *(mining.least_count, mining.frequent_sets, mining.rules_among, mining.count_in),
    *(mining.at_least, mining.check_rules, mining.fold_rules, mining.association_rules),
)


def sections(run: StoredRun, source: Source, files: Sequence[DataFile]) -> list[Section]:
    problem: RulesProblem = run.problem()
    first, basket = opening(run, source, files), BASKET.of(problem.spec)
    source.add_imports(["import csv", "import math"])
    splits = any("split" in way for way in problem.columns.values())
    is_defined = f"def {split_items.__name__}(" in first[0].code
    method = definitions(source, *([split_items] * (splits and not is_defined)), *_FUNCTIONS)
    rows = "X.dropna()" if basket else "X"
    gather = [
        source.assign("columns", problem.columns),
        f"matrix, items, _ = basket_matrix({rows}, columns, {literal(basket)})",
    ]
    limits = dict(zip(("support", "confidence", "max_items"), problem.limits, strict=True))
    found = call(":association_rules", Code("matrix"), Code("items"), **limits, seed=run.spec.seed)
    find = [
        source.assign("MOST_SETS", mining.MOST_SETS),
        source.assign("found, tried", found),
        "rules = pd.DataFrame(found)",
        'print(len(rules), "rules;", sum(rule["holds"] for rule in found), "hold")',
        "print(rules.head(20).to_string())",
    ]
    return [
        *first,
        method,
        Section("Gather the baskets.", "\n".join(gather)),
        Section("Find the rules, and check them on held-out baskets.", "\n".join(find)),
    ]
