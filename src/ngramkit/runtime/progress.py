"""Progress bars. They show only on a terminal, and only once the work has taken a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY_SECONDS = 0.5


@contextmanager
def progress(title: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Give a function to call with each amount done."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its watchdog thread would outlive the bar.
    with tqdm(
        desc=title, total=total, unit=unit, unit_scale=True, delay=_DELAY_SECONDS, leave=False
    ) as bar:
        yield bar.update
