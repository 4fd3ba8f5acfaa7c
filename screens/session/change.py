"""What can change in a session."""

from enum import Enum, auto


class Change(Enum):
    TABLE = auto()
    """Another table, or the same file read another way."""
    LOADING = auto()
    """Reading began, went on, gave a preview or failed."""
    SPEC = auto()
    PROBLEM = auto()
    """The spec was posed against the table, and gave a problem or an error."""
    RUN = auto()
    """Another run is current, or the current one began, ended or was changed."""
    PROGRESS = auto()
    """A job, current or not, went on."""
    LOOK = auto()
