"""The user's own theme, keys and defaults, from a TOML file."""

import os
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import msgspec

from foldwise.engine.options import make_spec
from foldwise.errors import InputError, suggest
from foldwise.tui.keys import KEYS, remap
from foldwise.widgets.key_names import key_name


@dataclass(frozen=True, kw_only=True)
class Config:
    theme: Literal["dark", "light"] = "dark"
    ascii: bool = False
    mouse: bool = True
    keys: dict[str, str | list[str]] = field(default_factory=dict)
    """The keys of an action, by its name in the key table."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """The options that a fresh form starts with."""

    def key_changes(self) -> dict[str, str]:
        """Return `keys` as the key table writes them."""
        return {
            action: ",".join(map(key_name, [keys] if isinstance(keys, str) else keys))
            for action, keys in self.keys.items()
        }


def config_path() -> Path:
    """Return where the config file is, or would be."""
    if folder := os.environ.get("XDG_CONFIG_HOME"):
        return Path(folder) / "foldwise" / "config.toml"
    from platformdirs import user_config_path

    return user_config_path("foldwise") / "config.toml"


def read_config() -> Config:
    """Return the user's config, or raise an InputError that names the file and the fault."""
    path = config_path()
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        config = msgspec.convert(settings, Config)
        _check_names("setting", settings, {own.name for own in fields(Config)})
        _check_names("action", config.keys, KEYS)
        remap(config.key_changes())
        make_spec(config.defaults)
    except FileNotFoundError:
        return Config()
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{path} was ignored: {error}") from None
    return config


def _check_names(noun: str, given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f'There is no {noun} "{name}". {suggest(name, known)}')
