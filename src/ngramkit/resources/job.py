"""One large job: when its data goes to disk, in pieces of what size, and who works on those."""

from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import Literal, TypeVar

from ngramkit.errors import InputError, warn
from ngramkit.resources.cluster import Cluster, connected
from ngramkit.resources.memory import SAFE_SHARE, Size, available_memory, parse_size, written_size
from ngramkit.resources.scratch import Scratch
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import map_ordered, run_all, thread_count
from ngramkit.storage.atomic import StrPath

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

Engine = Literal["threads", "ray"]

_NEGLIGIBLE = 32 << 20  # bytes, beside those of Python itself
_LEAST_PER_THREAD = 64 << 20
_MOST_ITEMS = 1 << 31  # in one piece, since its positions and slots are 32-bit
_LARGEST_SHARD = 1 << 26  # items, whose rows of up to 33 tokens must have such positions
_SHARDS_PER_CORE = 4  # of a cluster
# Every shard writes to every other, so there are few of them unless that would make them large.
_FEW_SHARDS, _MOST_SHARDS = 48, 4096


class Job(ExitStack):
    """Leaving it removes the temporary files, and stops a Ray that it has started."""

    def __init__(
        self,
        memory: Size | None = None,
        temp_dir: StrPath | None = None,
        engine: Engine | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__()
        if engine not in (None, "threads", "ray"):
            raise InputError(f"the engine is 'threads' or 'ray', not {engine!r}")
        self._memory = None if memory is None else parse_size(memory)
        self._temp_dir, self.on_ray, self.threads = temp_dir, engine == "ray", threads
        if temp_dir is not None:
            with Scratch.within(temp_dir):  # A folder that is of no use fails before the work.
                pass

    @cached_property
    def scratch(self) -> Scratch:
        return self.enter_context(Scratch.within(self._temp_dir))

    @cached_property
    def budget(self) -> int:
        return self._memory or int(SAFE_SHARE * available_memory())

    @cached_property
    def workers(self) -> int:
        return self._cluster.cores if self.on_ray else self.local_workers

    @cached_property
    def local_workers(self) -> int:
        return min(thread_count(self.threads), max(self.budget // _LEAST_PER_THREAD, 1))

    def fits(self, items: int, size: int) -> bool:
        """Whether so many items, which take `size` bytes, may be worked on in one piece."""
        if self._memory is None and size < _NEGLIGIBLE:
            return True
        return size <= self.budget and items < _MOST_ITEMS

    def capacity(self, item_size: int, held: int = 0) -> int:
        """How many items a task can take, while `held` bytes are in use for other things."""
        per_task = max(self.budget - held, self.budget // 4) // self.workers
        if self.on_ray:
            per_task = self._cluster.memory_per_task(self._memory, SAFE_SHARE) or per_task
        return max(min(per_task // item_size, _MOST_ITEMS // item_size), 1)

    def shard_capacity(self, items: int, item_size: int, held: int) -> int:
        """`capacity`, once the number of items is known."""
        capacity = self.capacity(item_size, held)
        if self.on_ray:
            capacity = min(capacity, items // (_SHARDS_PER_CORE * self.workers))
        few = min(items // _FEW_SHARDS, _NEGLIGIBLE // 2 // item_size)
        capacity = max(capacity, few, items // _MOST_SHARDS, 2)
        capacity = min(capacity, _LARGEST_SHARD)
        needed = held + capacity * item_size * self.workers
        if not self.on_ray and needed > 1.25 * self.budget + _NEGLIGIBLE:
            warn(
                f"this text and its vocabulary need about {written_size(needed)} of memory, "
                f"so the budget of {written_size(self.budget)} cannot be kept"
            )
        return capacity

    def map(
        self, title: str, work: Callable[[_Task], _Result], tasks: Iterable[_Task]
    ) -> Generator[_Result, None, None]:
        """Like `map`. Tasks may run twice, and on other machines."""
        if self.on_ray:
            results = self._cluster.map(work, tasks)
        else:
            results = map_ordered(work, tasks, self.workers)
        with progress(title, len(tasks) if isinstance(tasks, list) else None, " parts") as advance:
            for result in results:
                yield result
                advance(1)

    def run(self, title: str, work: Callable[[_Task], object], tasks: Iterable[_Task]) -> None:
        for _ in self.map(title, work, tasks):
            pass

    def remove(self, names: Iterable[str]) -> None:
        """Several at a time, since a disk may take long to free its blocks."""
        run_all(self.scratch.remove, names, self.threads)

    @cached_property
    def _cluster(self) -> Cluster:
        self.enter_context(connected())
        return Cluster(self.scratch)
