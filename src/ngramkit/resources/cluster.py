"""Tasks on Ray."""

import logging
import os
import socket
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ngramkit.errors import DataWarning, InputError, first_line, warn
from ngramkit.resources.scratch import Scratch

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

LOCAL = "local"
_RETRIES = 10  # of a task whose worker or node has died
_CONNECT_SECONDS = 10
_TASKS_AHEAD = 4  # for each core

# The second keeps a Ray on loopback on every system, and from probing for its outside address.
_PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def connected(address: str | None = None) -> Iterator[None]:
    """Use the Ray that this process has joined, or that at the address, or else start one."""
    address = address or os.environ.get("RAY_ADDRESS") or LOCAL
    try:
        import ray
    except ImportError:
        raise InputError("this needs Ray; run: pip install 'ngramkit[ray]'") from None
    if ray.is_initialized():
        yield
        return
    try:
        # Ray itself would go on trying for a quarter of an hour.
        if (place := urlsplit(address if "://" in address else f"//{address}")).port:
            socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()
        with _private() if address == LOCAL else warnings.catch_warnings(action="ignore"):
            local = {"include_dashboard": False} if address == LOCAL else {}
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach Ray at {address}: {first_line(error)}") from error
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _private() -> Iterator[None]:
    from unittest import mock

    from ray._private import ray_constants

    # Ray has read the variable on being imported; the processes that it starts read it again.
    with (
        mock.patch.dict(os.environ, _PRIVATE),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


class Cluster:
    def __init__(self, scratch: Scratch) -> None:
        import ray

        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._nodes = [node for node in nodes if node.get("CPU", 0) >= 1]
        self._scratch, self._run = scratch, ray.remote(max_retries=_RETRIES)(_run)
        self.cores = max(int(sum(node["CPU"] for node in self._nodes)), 1)

    def memory_per_task(self, per_node: int | None, share: float) -> int | None:
        """None while the cluster has no workers to tell by."""
        each = ((per_node or share * node["memory"]) // node["CPU"] for node in self._nodes)
        return min(map(int, each), default=per_node)

    def map(self, work: Callable[[_Task], _Result], tasks: Iterable[_Task]) -> Iterator[_Result]:
        """Like `map_ordered`."""
        import ray

        shared, pending = ray.put(work), deque[Any]()
        try:
            for task in tasks:
                pending.append(self._run.remote(self._scratch, shared, task))
                if len(pending) > _TASKS_AHEAD * self.cores:
                    yield _result(pending.popleft())
            while pending:
                yield _result(pending.popleft())
        finally:
            for unfinished in pending if ray.is_initialized() else ():
                ray.cancel(unfinished)


def _run(scratch: Scratch, work: Callable[[Any], Any], task: Any) -> tuple[Any, list[str]]:
    scratch.check_shared()
    with warnings.catch_warnings(record=True, action="always", category=DataWarning) as caught:
        result = work(task)
    return result, [str(one.message) for one in caught if one.category is DataWarning]


def _result(reference: Any) -> Any:
    import ray

    try:
        result, remarks = ray.get(reference)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise ChildProcessError(f"Ray could not finish a task: {first_line(error)}") from error
    for remark in remarks:
        warn(remark)
    return result
