"""The user's own theme, keys and defaults, from a TOML file."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from foldwise.charts.palette import ThemeName
from foldwise.engine.options import make_spec
from foldwise.errors import InputError
from foldwise.tui.keys import KEYS, remap
from foldwise.widgets.key_names import key_name


@dataclass(frozen=True, kw_only=True)
class Config:
    theme: ThemeName = "dark"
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
        return _parsed(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return Config()
    except (OSError, ValueError) as error:
        raise InputError(f"{path} was ignored: {error}") from None


def _parsed(text: str) -> Config:
    import tomllib  # The first frame waits for these only if there is a config.

    from foldwise.tui.settings import check_names, settings_as

    settings = tomllib.loads(text)
    if isinstance(settings.get("keys"), dict):
        settings["keys"] = _by_action(settings["keys"])
    config = settings_as(Config, settings)
    check_names("action", config.keys, KEYS)
    remap(config.key_changes())
    make_spec(config.defaults)
    return config


def _by_action(keys: dict[str, Any]) -> dict[str, Any]:
    """TOML reads `move.down`, without quotes, as `down` in a table `move`."""
    flat: dict[str, Any] = {}
    for name, value in keys.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{inner}": own for inner, own in value.items()}
        else:
            flat[name] = value
    return flat
