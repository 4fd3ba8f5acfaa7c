"""A named action, and the keys that are bound to it."""

from dataclasses import dataclass

from foldwise.widgets.key_names import spell

EVERYWHERE = "Everywhere"
MOVING = "Moving"
"""The section of the keys that widgets bind for themselves."""
DIALOGS = "Dialogs"
"""The section of the keys that dialogs and text fields bind for themselves."""


@dataclass(frozen=True)
class Key:
    """A row of the key table. A screen offers the action by having a method `action_<action>`."""

    action: str
    keys: str
    """As Textual names them, with commas between. The first stands in the footer."""
    label: str
    help: str
    section: str = ""

    @property
    def names(self) -> list[str]:
        """The keys one by one. There are none if the user has given them all to other actions."""
        return [name for name in self.keys.split(",") if name]

    @property
    def spelled(self) -> list[str]:
        """The keys as people write them."""
        return [spell(name) for name in self.names]
