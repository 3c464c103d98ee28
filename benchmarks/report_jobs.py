"""`ngramkit analyze` beside a scikit-learn script, and on a million rows."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from corpora import million_rows
from jobs import NGRAMKIT, PUBLIC_DATA, SLOW_ROUNDS, Bench
from measure import Row, peak_megabytes, race, run, seconds, within


def report(bench: Bench) -> Iterator[Row]:
    small, page = PUBLIC_DATA / "phrasebank" / "all-data.csv", bench.folder / "report.html"
    if not small.exists():
        return
    of_small, of_large = (
        (NGRAMKIT, "analyze", path, "-o", page) for path in (small, million_rows(bench.corpus))
    )
    script = sys.executable, Path(__file__).with_name("usual_report.py"), small, bench.folder
    ours, peer = partial(run, *of_small), partial(run, *script)
    yield race("`all-data.csv`", ours, "scikit-learn and Matplotlib", peer, target=2, rounds=5)
    yield within("its page", page.stat().st_size / 1e6, 3, "MB")
    peak = peak_megabytes(*of_large)
    times = [(seconds(ours), seconds(partial(run, *of_large))) for _ in range(SLOW_ROUNDS)]
    short, long = map(median, zip(*times, strict=True))
    yield within(f"a million rows, {long:.3g} s", long / short, 10, "times as long")
    yield within("its peak memory", peak, 2000, "MB")
    yield within("its page", page.stat().st_size / 1e6, 3, "MB")


JOBS = {"report": report}
