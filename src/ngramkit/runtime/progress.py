"""Progress bars. They show only on a terminal, and only once the work has taken a while."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY_SECONDS = 0.5
_showing = threading.Lock()  # A step of a larger job has no bar of its own.


@contextmanager
def progress(title: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Give a function to call with each amount done."""
    if not (sys.stderr and sys.stderr.isatty() and _showing.acquire(blocking=False)):
        yield lambda amount: None
        return
    try:
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # Its watchdog thread would outlive the bar.
        with tqdm(
            desc=title, total=total, unit=unit, unit_scale=True, delay=_DELAY_SECONDS, leave=False
        ) as bar:
            yield bar.update
    finally:
        _showing.release()
