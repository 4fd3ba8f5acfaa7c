"""Write the manual's reference tables from the tables in the code: `python docs/generate.py`.

A page asks for one with `<!-- generated: NAME -->` and `<!-- end -->`, where NAME is in `PARTS`.
What stands between the two is replaced, and the rest of the page is left alone.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from textwrap import dedent, fill

import click

from foldwise.analyses.base import Method
from foldwise.cli import main
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine import data_checks, score_checks
from foldwise.engine.alert import AlertKind
from foldwise.engine.metrics import DEFAULT_METRIC, METRICS
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.entry import Model
from foldwise.engine.notices import NOTICES
from foldwise.engine.option_types import Switch, write_value
from foldwise.engine.options import OPTIONS, Option
from foldwise.engine.spec import Task
from foldwise.registry import BUILT_IN, SUPERVISED, find_analysis
from foldwise.tui.keys import KEYS
from foldwise.views.explore.tabs import TABS
from foldwise.views.result_view import result_views

DOCS = Path(__file__).parent
MARKED = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)

Blocks = Iterator[str]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def code(*words: str) -> str:
    return ", ".join(f"`{word}`" for word in words)


def paragraph(text: str) -> str:
    return fill(" ".join(text.split()), 100, break_on_hyphens=False, break_long_words=False)


def _own_flags(command: click.Command) -> list[tuple[str, str]]:
    """Return the flags that are not in the table of options, each with its help."""
    flags = [param for param in command.params if isinstance(param, click.Option)]
    own = (flag.get_help_record(click.Context(command)) for flag in flags if not _is_shared(flag))
    return list(filter(None, own))


def common_flags() -> Blocks:
    rows = ((code(flag), text) for flag, text in _own_flags(main.commands["train"]))
    yield table(("Flag", "Does"), rows)


def commands() -> Blocks:
    common = _own_flags(main.commands["train"])
    for name, command in main.commands.items():
        context = click.Context(command)
        usage = " ".join(["foldwise", name, *command.collect_usage_pieces(context)])
        yield f"### {name}"
        yield code(usage)
        for part in inspect.cleandoc(command.help or "").split("\n\n"):
            examples = part.removeprefix("\b\n")  # click's mark for lines that must stay lines
            yield paragraph(part) if examples == part else f"```text\n{dedent(examples)}\n```"
        own = _own_flags(command)
        if rows := [(code(flag), text) for flag, text in own if (flag, text) not in common]:
            yield table(("Flag", "Does"), rows)
        others = [code(flag.split()[0]) for flag, text in own if (flag, text) in common]
        flags = [param for param in command.params if isinstance(param, click.Option)]
        if shared := {flag.name for flag in flags if _is_shared(flag)}:
            others.append(_shared_in_words(shared, {flag.name for flag in flags}))
        if others:
            yield paragraph(f"It {'also ' * bool(rows)}takes {', '.join(others)}.")


def _is_shared(flag: click.Option) -> bool:
    return flag.name in OPTIONS and (flag.help or "").startswith(OPTIONS[flag.name].help)


def _shared_in_words(names: set[str | None], taken: set[str | None]) -> str:
    if len(names) == len(OPTIONS):
        return "all the [options](#options)"
    if 2 * len(names) > len(OPTIONS):
        left = [option.flag for name, option in OPTIONS.items() if name not in taken]
        return f"all the [options](#options) but {code(*left)}"
    parts = []
    for group, members in groupby(OPTIONS.values(), attrgetter("group")):
        flags = {option.flag: option.name in names for option in members}
        whole = [f"the [{group}](#{group.lower()}) options"]
        parts += whole if all(flags.values()) else [code(flag) for flag in flags if flags[flag]]
    return ", ".join(parts)


def options() -> Blocks:
    for group, members in groupby(OPTIONS.values(), attrgetter("group")):
        yield f"### {group}"
        yield table(("Flag", "Default", "Does"), map(_option_row, members))


def _option_row(option: Option) -> tuple[str, str, str]:
    shape, default = option.shape, option.default
    if isinstance(shape, Switch):
        flags = filter(None, (option.flag, shape.off))
        return code(*flags), "on" if default else "", option.help
    usual = write_value(default) if isinstance(default, int | float | str) else ""
    return code(f"{option.flag} {shape.metavar}") + " …" * shape.repeats, usual, option.help


def keys() -> Blocks:
    for section, members in groupby(KEYS.values(), attrgetter("section")):
        yield f"## {section}"
        rows = ((code(*key.spelled), key.help, code(key.action)) for key in members)
        yield table(("Key", "Does", "Action"), rows)


def models() -> Blocks:
    rows = ((f"[{one.name}](#{one.name})", one.title, _tasks(one.tasks)) for one in MODELS.values())
    yield table(("Model", "Is", "Tasks"), rows)
    for model in MODELS.values():
        extra = f"It needs the `{model.extra}` extra." if model.extra else ""
        yield f"## {model.name}"
        yield paragraph(f"{model.help} {extra}")
        if model.parameters:
            yield table(("Parameter", "Default", "Takes", "Does"), _parameter_rows(model))
        yield from _default_grids(model)


def methods(analysis: str) -> Blocks:
    def parameters(model: Method | Model) -> str:
        if model.name in MODELS:
            return f"As in [Models](models.md#{model.name})"
        return code(*(f"{each.name}={write_value(each.default)}" for each in model.parameters))

    known = find_analysis(analysis).models.values()
    yield table(
        ("Model", "Is", "Parameters"), ((code(m.name), m.help, parameters(m)) for m in known)
    )


def _tasks(tasks: Sequence[Task]) -> str:
    return "all" if len(tasks) == len(Task) else ", ".join(tasks)


def _parameter_rows(model: Model) -> Iterator[tuple[str, ...]]:
    for each in model.parameters:
        tasks = tuple(task for task in model.tasks if task in each.tasks)
        name = code(each.name) + ("" if tasks == model.tasks else f" ({_tasks(tasks)})")
        yield name, code(write_value(each.default)), each.accepts, each.help


def _default_grids(model: Model) -> Blocks:
    by_grid: dict[str, list[Task]] = {}
    for task in model.tasks:
        space = model.space(task, 1.0).items()
        grid = code(*(f"{name}={','.join(map(write_value, values))}" for name, values in space))
        by_grid.setdefault(grid, []).append(task)
    for grid, tasks in by_grid.items():
        if grid:
            only = f" ({_tasks(tasks)})" if len(by_grid) > 1 else ""
            yield paragraph(f"Default grid{only}: {grid}.")


def alerts(kinds: Iterable[AlertKind]) -> Blocks:
    rows = ((code(kind.code), kind.severity, kind.help) for kind in kinds)
    yield table(("Code", "Severity", "Means"), rows)


def metrics() -> Blocks:
    def ranks(name: str) -> str:
        return ", ".join(task for task, usual in DEFAULT_METRIC.items() if usual == name)

    rows = ((code(name), ranks(name), metric.help) for name, metric in METRICS.items())
    yield table(("Metric", "Ranks by default", "Means"), rows)


def views(analysis: str = SUPERVISED) -> Blocks:
    for group, members in groupby(result_views(analysis).values(), attrgetter("group")):
        yield f"### {group}"
        rows = (
            (code(view.name), code(*(choice.name for choice in view.choices)), view.help)
            for view in members
            if analysis == SUPERVISED or view.name != "alerts"  # the same in every analysis
        )
        yield table(("View", "Choices", "How to read it"), rows)


def samples() -> Blocks:
    rows = (
        (
            code(one.name),
            f"{one.rows:,}",
            code(one.target) if one.target else "",
            one.task,
            one.description,
        )
        for one in SAMPLES.values()
    )
    yield table(("Sample", "Rows", "Target", "Task", "About"), rows)


def explore_tabs() -> Blocks:
    yield table(("Tab", "How to read it"), ((tab.title, tab.help) for tab in TABS))


PARTS: dict[str, Callable[[], Blocks]] = {
    "common-flags": common_flags,
    "commands": commands,
    "options": options,
    "keys": keys,
    "models": models,
    "table-alerts": lambda: alerts(data_checks.CHECKS.values()),
    "training-alerts": lambda: alerts(NOTICES.values()),
    "score-alerts": lambda: alerts(score_checks.CHECKS.values()),
    "metrics": metrics,
    "views": views,
    "explore-tabs": explore_tabs,
    "samples": samples,
    **{f"{name}-views": partial(views, name) for name in BUILT_IN if name != SUPERVISED},
    **{
        f"{name}-models": partial(methods, name)
        for name in BUILT_IN
        if name != SUPERVISED and find_analysis(name).models
    },
}


def refreshed(page: str) -> str:
    """Return a page's text with its generated parts up to date."""
    return MARKED.sub(lambda part: "\n\n".join([part[1].strip(), *PARTS[part[2]](), part[3]]), page)


if __name__ == "__main__":
    for path in sorted(DOCS.glob("*.md")):
        text = path.read_text(encoding="utf-8")
        if (fresh := refreshed(text)) != text:
            path.write_text(fresh, encoding="utf-8")
            print(f"Wrote {path}")
