"""What an analysis provides."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from foldwise.engine.metrics import METRICS
from foldwise.engine.option_types import OptionType
from foldwise.engine.options import OPTIONS, Option
from foldwise.engine.spec import Spec

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.models.entry import Model


class Analysis:
    """One kind of run."""

    title: ClassVar[str]
    """The goal in a few words, for the form, such as "find clusters"."""
    help: ClassVar[str]
    shared_options: ClassVar[tuple[str, ...]] = ("features", "drop", "where", "seed")
    own_options: ClassVar[tuple[Option, ...]] = ()
    models: ClassVar[Mapping[str, Model]] = {}
    needs_target: ClassVar[bool] = False
    has_test_set: ClassVar[bool] = False
    can_predict = False
    exports: tuple[str, ...] = ("report", "spec")

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def command(self) -> str:
        return self.name

    @cached_property
    def options(self) -> Mapping[str, Option]:
        options = {one.name: one for one in self.own_options}
        if self.models:
            shape = OptionType("NAME", tuple(self.models))
            options["model"] = replace(OPTIONS["model"], shape=shape)
        for name, option in OPTIONS.items():
            if option.group in ("Reading", "Running") or name in self.shared_options:
                options.setdefault(name, option)
        return options

    def applies(self, option: str, spec: Spec, problem: Any | None) -> bool:
        return True

    def default_model(self, spec: Spec) -> str:
        return next(iter(self.models), self.name)

    def setup(self, table: Table, spec: Spec, test_table: Table | None = None) -> Any:
        raise NotImplementedError

    def headline(self, result: Any, width: int = 200) -> str:
        return self.name

    def metric_label(self, metric: str) -> str:
        return METRICS[metric].label if metric in METRICS else metric
