"""The memory that this process may use. Every memory check asks here."""

import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")
_HELD = ("anon", "shmem"), ("total_rss", "total_shmem")
"""What a cgroup cannot give back, as its file cache can, in versions 2 and 1."""


def total_memory() -> int:
    """Return the most bytes that this process and its children may hold."""
    return min(limit for limit, _ in _allowances())


def free_memory() -> int:
    """Return the bytes that this process could still take."""
    return max(min(limit - used for limit, used in _allowances()), 0)


def _allowances() -> Iterator[tuple[int, int]]:
    """Yield each limit that applies, and how much of it is used."""
    machine = psutil.virtual_memory()
    yield machine.total, machine.total - machine.available
    if (addresses := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        yield addresses, psutil.Process().memory_info().vms
    for group in _own_cgroups():
        for name in _LIMITS:
            if (limit := _text(group / name).strip()).isdigit():
                usage = dict(line.split()[:2] for line in _text(group / "memory.stat").splitlines())
                yield int(limit), max(sum(int(usage.get(key, 0)) for key in keys) for keys in _HELD)


def _own_cgroups() -> Iterator[Path]:
    """Yield this process's memory cgroups and all above them, which SLURM and systemd limit."""
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            own = PurePosixPath(path.lstrip("/"))
            yield from (_CGROUPS / controllers / group for group in (own, *own.parents))


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text()
    return ""
