"""A named action, and the keys that are bound to it."""

from dataclasses import dataclass

from foldwise.widgets.key_names import spell

EVERYWHERE = "Everywhere"
MOVING = "Moving"
"""The key table's section for keys that widgets bind."""
DIALOGS = "Dialogs"
"""The key table's section for keys that dialogs and text fields bind."""


@dataclass(frozen=True)
class Key:
    """A row of the key table. A screen offers the action by having a method `action_<action>`."""

    action: str
    keys: str
    """Textual's names for the keys, separated by commas. The footer shows the first."""
    label: str
    help: str
    section: str = ""

    @property
    def names(self) -> list[str]:
        """The keys as a list, which is empty if the user remapped them all to other actions."""
        return [name for name in self.keys.split(",") if name]

    @property
    def spelled(self) -> list[str]:
        """The keys' display names, such as `Ctrl+P`."""
        return [spell(name) for name in self.names]
