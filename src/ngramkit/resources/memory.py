"""Sizes as users write them, and how much memory this process may still take."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from numbers import Real
from pathlib import Path, PurePosixPath

from ngramkit.errors import InputError

Size = int | float | str  # bytes, or as in "512M", "2G" and "80%"

SAFE_SHARE = 0.5
_UNITS = "BKMGTP"
_SIZE = re.compile(rf"(\d+\.?\d*|\.\d+) *(%|B?|[{_UNITS[1:]}](?:I?B)?)")

# A controller's folder, its files with a limit, the one with the use, and the statistics' prefix
_CGROUP_FILES = {
    "": ("", ("memory.max", "memory.high"), "memory.current", ""),
    "memory": ("memory", ("memory.limit_in_bytes",), "memory.usage_in_bytes", "total_"),
}


def parse_size(size: Size) -> int:
    """Units are powers of 1,024, and a percentage is of the memory that is available."""
    amount = math.nan
    if isinstance(size, Real) and not isinstance(size, bool):
        amount = float(size)
    elif match := _SIZE.fullmatch(str(size).strip().upper()):
        number, unit = float(match[1]), match[2][:1] or "B"
        amount = number * (available_memory() / 100 if unit == "%" else 1024 ** _UNITS.index(unit))
    if not 1024 <= amount < math.inf:
        raise InputError(f"the memory is a size with its unit, such as 512M or 2G, not {size!r}")
    return int(amount)


def written_size(size: float) -> str:
    return f"{size / 2**30:.1f}G" if size >= 2**30 else f"{size / 2**20:.0f}M"


def available_memory() -> int:
    """The least that the machine, any container around the process, and `ulimit -v` leave."""
    import psutil

    left = [psutil.virtual_memory().available, *left_in_cgroups(Path("/"))]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            left.append(limit - process.memory_info().vms)
    return max(int(min(left)), 0)


def left_in_cgroups(root: Path) -> Iterator[int]:
    """Under each limit of Linux's control groups, version 1 or 2, up to the outermost."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text("utf-8").splitlines() if listing.exists() else ():
        _, controllers, path = line.split(":", 2)
        for kind in _CGROUP_FILES.keys() & controllers.split(","):
            mount, limits, use, prefix = _CGROUP_FILES[kind]
            own = PurePosixPath(path.lstrip("/"))
            for folder in (root / "sys/fs/cgroup" / mount / one for one in (own, *own.parents)):
                for limit in limits:
                    with suppress(OSError, ValueError):  # no such file, or "max"
                        yield _number(folder / limit) - _used(folder, use, prefix)


def _used(folder: Path, use: str, prefix: str) -> int:
    """Without cached files, which make way."""
    figures = dict(map(str.split, (folder / "memory.stat").read_text("utf-8").splitlines()))
    cached = sum(int(figures.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
    return _number(folder / use) - cached


def _number(file: Path) -> int:
    return int(file.read_text("utf-8"))
