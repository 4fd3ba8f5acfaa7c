"""Where a table is: a path or a database's URL, with `#table` for one of several.

A URL's password is taken out as soon as it is given, and kept only in this process's memory.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from foldwise.errors import InputError

_POSTGRES = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
_URL = re.compile(r"(?is)(postgres(ql)?|mysql|mariadb|mssql|oracle)(\+\w+)?://.*")
_AFTER_USER = re.compile(r"(?s)^([^:]+://[^:/?#\[]*):(?!\d+/\w*[?#])(.*)@")
"""It runs to the last @, since people seldom escape the signs in a password."""
_PARAMETER = re.compile(r"(?<=[?&])((?:ssl)?password)=([^&#]*)&?", re.IGNORECASE)

_passwords: dict[str, dict[str, str]] = {}


def is_url(location: str) -> bool:
    """Return whether a location is a PostgreSQL database."""
    return bool(_POSTGRES.match(location))


def without_password(text: str) -> str:
    """Return `text` without the password of a URL in it, which `passwords_of` then gives.

    >>> without_password("postgresql://ann:secret@localhost/shop#orders")
    'postgresql://ann@localhost/shop#orders'
    """
    if not (found := _URL.search(text)):
        return text
    url, given = found[0], {}
    if named := _AFTER_USER.match(url):
        url, given = f"{named[1]}@{url[named.end() :]}", {"password": unquote(named[2])}
    given |= {name.lower(): unquote(value) for name, value in _PARAMETER.findall(url)}
    if not given:
        return text
    url = re.sub(r"[?&](?=#|$)", "", _PARAMETER.sub("", url))
    _passwords[url.partition("#")[0]] = given
    return text[: found.start()] + url


def passwords_of(url: str) -> dict[str, str]:
    """Return the passwords that this process was last given for a URL, by parameter name."""
    return _passwords.get(url, {})


def may_show_password(typed: str) -> bool:
    """Return whether a URL that is being typed has reached a password."""
    begun = r"(?i)://[^:/?#\[]*:(?!\d*(/[^@]*)?$)|://.*password=."
    return bool((url := _URL.search(typed)) and re.search(begun, url[0]))


def check_server(location: str) -> None:
    """Refuse a URL from a spec file, which may be a stranger's, if it would be sent PGPASSWORD."""
    if not (is_url(location) and os.environ.get("PGPASSWORD")):
        return
    plain = r"[^:]+://(?:[\w.-]+@)?([\w.-]*)(:\d+)?(/[\w.-]*)?(\?sslmode=[\w-]+)?"
    found = re.fullmatch(plain, url := split_table(location)[0])
    if not found or found[1] not in ("", "localhost", "127.0.0.1", os.environ.get("PGHOST")):
        raise InputError(
            f"The spec would send your PGPASSWORD to {url}. If you trust that server, set PGHOST "
            "to its name, or unset PGPASSWORD and keep the password in ~/.pgpass.",
            "spec",
        )


def split_table(location: str) -> tuple[str, str | None]:
    """Return the file or URL, and the table named after a `#`. A file's own name may hold one."""
    if is_url(location):
        url, _, table = without_password(location).partition("#")
        return url, table or None
    if not _is_file(location):
        for mark in re.finditer("#", location):
            if _is_file(file := location[: mark.start()]):
                return file, location[mark.end() :] or None
    return location, None


def beside(main: str | None, name: str) -> str:
    """Return the location that `name` means: a file if there is one, else a table of `main`."""
    if main is None or re.search(r"[/*?\[]", name) or os.path.lexists(split_table(name)[0]):
        return name
    file, _ = split_table(main)
    is_bare = "#" not in name and name != "-"
    return f"{file}#{name}" if is_bare and _holds_tables(file) else name


def _is_file(path: str) -> bool:
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113 - these never raise


def _holds_tables(file: str) -> bool:
    if is_url(file):
        return True
    path = Path(os.path.expanduser(file))  # noqa: PTH111
    if not (_is_file(file) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as content:
        start = content.read(16)
    is_workspace = path.suffix.lower() in (".rda", ".rdata")
    return start.startswith(b"SQLite format 3") or start[8:12] == b"DUCK" or is_workspace
