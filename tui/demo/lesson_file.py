"""A demo's TOML file: how the app starts, and then keys, conditions and captions."""

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from foldwise.datasets.location import split_table
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.engine.options import make_spec, options_of
from foldwise.errors import InputError, suggest
from foldwise.recipe.files import is_pattern
from foldwise.tui.settings import settings_as
from foldwise.widgets.key_names import key_name

_PATH_OPTIONS = ("file", "test_file", "append", "join")
DEMOS = (
    "tour",
    "cleaning",
    "shaping",
    "regression",
    "overfitting",
    "bias-variance",
    "logistic",
    "imbalance",
    "neighbours",
    "trees",
    "svm",
    "leak",
    "forecast",
    "clusters",
    "next-month",
)
"""The demos that come with foldwise, in the order of a course."""

_FOLDER = Path(__file__).parent / "lessons"
_LARGEST_FILE = 1_000_000


@dataclass(frozen=True)
class Typed:
    """Text to type, a letter at a time."""

    type: Annotated[str, msgspec.Meta(min_length=1, max_length=500)]


@dataclass(frozen=True, kw_only=True)
class Step:
    """Press the keys, wait, and then show the caption. A step with a caption is a frame."""

    keys: tuple[str | Typed, ...] = ()
    wait: Literal["trained", "started"] = "trained"
    """Whether to wait for training to finish, or only for it to start."""
    shows: tuple[str, ...] = ()
    """Words that must be on the screen."""
    caption: Annotated[str, msgspec.Meta(max_length=300)] = ""
    name: str = ""
    """The end of the screenshot's file name."""


@dataclass(frozen=True, kw_only=True)
class Demo:
    title: Annotated[str, msgspec.Meta(min_length=1, max_length=80)]
    start: dict[str, Any] = field(default_factory=dict)
    """The table and the form, as in a spec file."""
    step: tuple[Step, ...] = ()

    @property
    def captions(self) -> list[str]:
        return [step.caption for step in self.step if step.caption]


def find_demo(name: str) -> Demo:
    """Return one of `DEMOS` or the demo in a file, or raise an InputError that names the fault."""
    path = _FOLDER / f"{name}.toml" if name in DEMOS else Path(name)
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except FileNotFoundError:
        raise InputError(f'"{name}" is no demo or file. {suggest(name, DEMOS)}') from None
    except OSError as error:
        raise InputError(f"Cannot read the demo {name}: {error.strerror}.") from None
    if len(content) > _LARGEST_FILE:
        raise InputError(f"{name} is over 1 MB, which is too large for a demo.")
    try:
        written = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a TOML file in UTF-8: {error}.") from None
    try:
        return _demo(written, path.parent)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _demo(written: dict[str, Any], folder: Path) -> Demo:
    steps = written.get("step", [])
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        raise InputError("Begin each step with [[step]], in double brackets.")
    demo = settings_as(Demo, {**written, "step": []})
    demo = replace(
        demo,
        start=_start(demo.start, folder),
        step=tuple(_step(step, number) for number, step in enumerate(steps, 1)),
    )
    if not (demo.step and demo.step[-1].caption):
        raise InputError("A demo ends with a [[step]] that has a caption. Add one.")
    return demo


def _start(options: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the options, with each file found from the demo's own folder."""
    try:
        return with_files(options, partial(_located, folder))
    except InputError as error:
        raise InputError(f"[start]: {error}") from None


def with_files(options: Mapping[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """Return the options with each path changed. Samples stay as they are."""
    spec = make_spec(options).with_paths(lambda file: file if file in SAMPLES else change(file))
    paths = {key: value for key, value in options_of(spec).items() if key in _PATH_OPTIONS}
    return {key.replace("-", "_"): value for key, value in options.items()} | paths


def _located(folder: Path, file: str) -> str:
    located = str((folder / file).absolute())
    if not (is_pattern(file) or Path(split_table(located)[0]).exists()):
        advice = "Put the table beside the demo, or name a sample."
        raise InputError(f'There is no file "{file}". {advice}')
    return located


def _step(written: dict[str, Any], number: int) -> Step:
    try:
        step = settings_as(Step, written)
        for key in step.keys:
            _check_key(key)
        if not re.fullmatch(r"[a-z0-9-]{0,40}", step.name):
            raise InputError("A name is up to 40 small letters, digits and hyphens.")
    except InputError as error:
        raise InputError(f"step {number}: {error}") from None
    return replace(step, caption=" ".join(step.caption.split()))


def _check_key(key: str | Typed) -> None:
    if not (key.type if isinstance(key, Typed) else key).isprintable():
        raise InputError('Keys hold no control characters. Write one by name, such as "Enter".')
    if isinstance(key, Typed):
        return
    try:
        key_name(key)
    except InputError as error:
        raise InputError(f'{error} To type text, write {{ type = "{key}" }}.') from None
