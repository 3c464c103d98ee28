"""Training past a memory budget, and filtering."""

import filecmp
import json
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from jobs import KENLM, NGRAMKIT, SLOW_ROUNDS, Bench
from large_corpus import TOKENS, prepare_large
from measure import Row, peak_megabytes, race, run, seconds, within

_FILTERED_LINES = 1_500_000


def budget(bench: Bench) -> Iterator[Row]:
    """It has a corpus of its own, so it runs once. A round takes five minutes."""
    if bench.corpus.name != "dictionary":
        return
    (whole, tenth), folder = prepare_large(), bench.folder
    model, arpa, binary = (folder / f"large.{end}" for end in ("ngk", "arpa", "bin"))

    def training(text: Path, memory: str = "1G", output: Path = model) -> list[object]:
        options = "--pretokenized", "--memory", memory, "--temp-dir", folder
        return [NGRAMKIT, "lm", "train", text, "-n", 5, *options, "-o", output]

    def ours(text: Path) -> float:
        model.unlink(missing_ok=True)
        return seconds(partial(run, *training(text)))

    def kenlm() -> None:
        run(KENLM / "lmplz", "-o", 5, "-S", "1G", "-T", folder, "--text", whole, "--arpa", arpa)
        run(KENLM / "build_binary", arpa, binary)

    ours(tenth)
    before, peer = ours(whole), seconds(kenlm)
    arpa.unlink()
    binary.unlink()
    short, long = np.median([ours(tenth) for _ in range(3)]), np.mean([before, ours(whole)])
    job, peers = "100 million tokens in 1G", f"{peer:.3g} s, `lmplz` + `build_binary`"
    yield Row(job, f"{long:.3g} s", peers, f"{peer / long:.1f}×", "3×", peer >= 3 * long)
    yield within("ten times the input", long / short, 13, "times", f"{short:.3g} s for a tenth")
    model.unlink()
    peak, disk = _with_peak_disk(partial(peak_megabytes, *training(whole)), folder)
    yield within("its peak memory", peak, 1300, "MB")
    sizes = f"{disk / TOKENS:.0f} and {model.stat().st_size / TOKENS:.0f}"
    yield Row("bytes a token: peak disk, and the model", sizes, "", "", "", True)
    in_memory = seconds(partial(run, *training(whole, "100%", folder / "same.ngk")))
    same = filecmp.cmp(model, folder / "same.ngk", shallow=False)
    yield Row("the same in memory", f"{in_memory:.3g} s", "", "equal" * same, "equal files", same)


def _with_peak_disk(work: Callable[[], float], folder: Path) -> tuple[float, int]:
    free, done = [shutil.disk_usage(folder).free], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            free.append(shutil.disk_usage(folder).free)

    threading.Thread(target=watch).start()
    try:
        return work(), free[0] - min(free)
    finally:
        done.set()


def filtering(bench: Bench) -> Iterator[Row]:
    model = bench.models[0]
    source, ours, theirs = (bench.folder / f"{name}.jsonl" for name in ("in", "ours", "theirs"))
    for kind, size in ("documents of 12 lines", 12), ("single lines", 1):
        texts = _write_documents(source, size, _FILTERED_LINES)
        most = np.median(model.perplexity_batch(texts[:: len(texts) // 5000])).round()
        command = NGRAMKIT, "lm", "filter", bench.ours, source, "--max", most, "-o", ours
        script = sys.executable, Path(__file__).with_name("usual_filter.py"), bench.binary
        peer = "`json.loads` and KenLM", partial(run, *script, source, theirs, most)
        job = f"filter {source.stat().st_size / 1e6:.0f} MB of {kind}"
        yield race(job, partial(run, *command), *peer, target=4, rounds=SLOW_ROUNDS)
        own, other = (set(pl.read_ndjson(file)["id"]) for file in (ours, theirs))
        np.testing.assert_array_less(len(own ^ other), len(own) / 1000)
    peak = peak_megabytes(*command)
    _write_documents(source, 1, _FILTERED_LINES // 10)
    tenth = peak_megabytes(*command)
    yield within("its peak memory", peak, 1.15 * tenth, "MB", f"{tenth:.0f} MB for a tenth")


def _write_documents(path: Path, size: int, lines: int) -> list[str]:
    """From the end of the large corpus, which no model here has seen."""
    with prepare_large()[0].open(encoding="utf-8") as file:
        found = [line[:-1] for line in islice(file, 1_000_000, 1_000_000 + lines)]
    texts = ["\n".join(found[at : at + size]) for at in range(0, len(found), size)]
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(texts):
            record = {"id": number, "url": f"https://example.org/{number}", "text": text}
            file.write(json.dumps(record | {"meta": {"lines": size}}) + "\n")
    return texts


JOBS = {"budget": budget, "filter": filtering}
