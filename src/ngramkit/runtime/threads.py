"""Run kernels on threads. Results come in the order of their tasks, whatever the thread count."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, pairwise
from typing import Generic, TypeVar

import numpy as np

from ngramkit.errors import whole_number
from ngramkit.runtime.arrays import I64

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

# Array elements per task: some milliseconds of work, on temporaries that fit the cache.
TASK_SIZE = 1 << 17


def thread_count(threads: int | None) -> int:
    """Check the user's choice. The default is the cores that this process may use."""
    if threads is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    return whole_number("threads", threads, 1)


def map_ordered(
    work: Callable[[_Task], _Result], tasks: Iterable[_Task], threads: int | None
) -> Iterator[_Result]:
    """Like `map`, on threads. It reads only a few tasks ahead, so streams stay streams."""
    tasks = iter(tasks)
    first = list(islice(tasks, 2 if threads is None or thread_count(threads) > 1 else 0))
    threads = thread_count(threads) if len(first) == 2 else 1
    if threads == 1:
        yield from map(work, chain(first, tasks))
        return
    # A pool per call leaves no threads behind, which keeps forking safe.
    pool = ThreadPoolExecutor(threads, "ngramkit")
    pending: deque[Future[_Result]] = deque()
    try:
        for task in chain(first, tasks):
            pending.append(pool.submit(work, task))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except KeyboardInterrupt:
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    except BaseException:
        pool.shutdown(cancel_futures=True)
        raise
    pool.shutdown()


def read_ahead(items: Iterator[_Result]) -> Iterator[_Result]:
    """Make the next item on another thread while this one is in use."""
    if not (ready := list(islice(items, 1))):
        return
    with ThreadPoolExecutor(1, "ngramkit-reader") as reader:
        while ready:
            following = reader.submit(lambda: list(islice(items, 1)))
            yield ready.pop()
            ready = following.result()


def run_all(work: Callable[[_Task], object], tasks: Iterable[_Task], threads: int | None) -> None:
    """Do `work` on every task, for its effect."""
    deque(map_ordered(work, tasks, threads), maxlen=0)


def slices(size: int, step: int = TASK_SIZE) -> list[slice]:
    """Cut `range(size)` into tasks."""
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


def packed(sizes: I64, most: int) -> list[slice]:
    """Cut into runs whose sizes add up to at most `most`. What is larger stands alone."""
    ends, cuts = np.cumsum(sizes, dtype=np.int64), [0]
    while cuts[-1] < len(ends):
        before = ends[cuts[-1] - 1] if cuts[-1] else 0
        cuts.append(max(int(ends.searchsorted(before + most, "right")), cuts[-1] + 1))
    return [slice(*bounds) for bounds in pairwise(cuts)]


class PerThread(threading.local, Generic[_Result]):
    """`value` is made at its first use in each thread. Buffers kept so spare page faults."""

    value: _Result

    def __init__(self, make: Callable[[], _Result]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> _Result:  # Only until the thread has its value.
        if name != "value":
            raise AttributeError(name)
        self.value = self._make()
        return self.value
