"""Polars' threads do not survive a fork, and it would wait for them for ever."""

import os
import sys
import threading
from functools import cache

from ngramkit.errors import InputError

_PATIENCE_SECONDS = 2
_inherited_polars = False


def _note_fork() -> None:
    global _inherited_polars
    _inherited_polars = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
    # A worker may be the first to import this module.
    _workers = sys.modules.get("multiprocessing")
    if _workers and _workers.parent_process() and _workers.get_start_method(True) != "spawn":
        _note_fork()


def may_use_polars() -> bool:
    """For those who have another way."""
    return not _inherited_polars


def require_polars(purpose: str) -> None:
    if _inherited_polars and not _polars_answers(os.getpid()):
        raise InputError(
            f"{purpose} needs Polars, which cannot work in a process that was forked after its "
            "first use; start processes with multiprocessing.get_context('spawn')"
        )


@cache
def _polars_answers(_process: int) -> bool:
    """It does if the parent had only imported it."""
    import polars as pl

    frame = pl.LazyFrame({"key": [1, 2]}).group_by("key").len().sort("key")
    probe = threading.Thread(target=frame.collect, daemon=True)
    probe.start()
    probe.join(_PATIENCE_SECONDS)
    return not probe.is_alive()
