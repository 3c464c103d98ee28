"""Time a job beside its peer, turn by turn, so that both meet the same machine."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool


def seconds(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.perf_counter()
    result = work()  # Freeing it is not part of the job.
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def race(
    job: str,
    ours: Callable[[], object],
    peer_name: str,
    peer: Callable[[], object],
    *,
    target: float,
    rounds: int,
) -> Row:
    """The medians of alternating runs, after one run of ours has filled the compilation cache."""
    ours()
    times = [(seconds(ours), seconds(peer)) for _ in range(rounds)]
    our_time, peer_time = map(median, zip(*times, strict=True))
    ratio, ratios = peer_time / our_time, [theirs / own for own, theirs in times]
    result = f"{ratio:.1f}× ({min(ratios):.1f} to {max(ratios):.1f})"
    peer_cell = f"{peer_time:.3g} s, {peer_name}"
    return Row(job, f"{our_time:.3g} s", peer_cell, result, f"{target:g}×", ratio >= target)


def within(job: str, value: float, limit: float, unit: str, peer: str = "") -> Row:
    return Row(job, f"{value:.3g} {unit}", peer, "", f"at most {limit:.3g} {unit}", value <= limit)


# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(*command: object, **environment: str) -> str:
    done = subprocess.run(
        list(map(str, command)), env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return done.stdout


def peak_megabytes(*command: object) -> float:
    return int(run(sys.executable, "-c", _LAUNCHER, *command)) * 1024 / 1e6
