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
    our_time, peer_time, times = _alternate(ours, peer, rounds)
    ratio, ratios = peer_time / our_time, [theirs / own for own, theirs in times]
    result = f"{ratio:.1f}× ({min(ratios):.1f} to {max(ratios):.1f})"
    peer_cell = f"{peer_time:.3g} s, {peer_name}"
    return Row(job, f"{our_time:.3g} s", peer_cell, result, f"{target:g}×", ratio >= target)


def overhead(
    job: str, more: Callable[[], object], plain: Callable[[], object], *, limit: float, rounds: int
) -> Row:
    longer, shorter, times = _alternate(more, plain, rounds)
    added, each = longer / shorter - 1, [one / other - 1 for one, other in times]
    result = f"{added:+.0%} ({min(each):+.0%} to {max(each):+.0%})"
    peer = f"{shorter:.3g} s without"
    return Row(job, f"{longer:.3g} s", peer, result, f"at most {limit:+.0%}", added <= limit)


def _alternate(
    ours: Callable[[], object], peer: Callable[[], object], rounds: int
) -> tuple[float, float, list[tuple[float, float]]]:
    """Both medians, and all times. One run of ours fills the compilation cache first."""
    ours()
    times = [(seconds(ours), seconds(peer)) for _ in range(rounds)]
    our_time, peer_time = map(median, zip(*times, strict=True))
    return our_time, peer_time, times


def at_least(job: str, share: float, least: float | None, peer: str = "") -> Row:
    target = "" if least is None else f"at least {100 * least:.4g}%"
    return Row(job, f"{share:.2%}", peer, "", target, share >= (least or 0))


def within(job: str, value: float, limit: float, unit: str, peer: str = "") -> Row:
    ours, most = (f"{one:,.0f}" if one >= 100 else f"{one:.3g}" for one in (value, limit))
    return Row(job, f"{ours} {unit}", peer, "", f"at most {most} {unit}", value <= limit)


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
