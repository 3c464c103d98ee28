"""Decode made-up acoustic scores with pyctcdecode, and print the texts and the seconds as JSON.

Usage: ctc.py ngramkit|kenlm|none MODEL SENTENCES
"""

import json
import multiprocessing
import sys
import time
from pathlib import Path

import numpy as np

LABELS = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]


def noisy_logits(text: str, chance: np.random.Generator) -> np.ndarray:
    """A frame for each letter and a blank after it, with noise that makes some letters wrong."""
    frames = [number for c in text if c in LABELS for number in (LABELS.index(c), 0)] or [0]
    logits = chance.normal(0, 1.6, (len(frames), len(LABELS)))
    logits[np.arange(len(frames)), frames] += 7
    return logits


def main(scorer: str, model: str, sentences: str) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "build" / "ctc"))
    if scorer == "ngramkit":
        sys.modules["kenlm"] = None  # From here on, KenLM itself cannot be imported.
        from ngramkit import kenlm

        kenlm.install()
    from pyctcdecode import build_ctcdecoder

    decoder = build_ctcdecoder(LABELS, None if scorer == "none" else model)
    chance = np.random.default_rng(0)
    logits = [noisy_logits(line, chance) for line in Path(sentences).read_text("utf-8").split("\n")]
    decoder.decode(logits[0])
    start = time.perf_counter()
    texts = [decoder.decode(one) for one in logits]
    seconds = time.perf_counter() - start
    with multiprocessing.get_context("fork").Pool(2) as pool:
        np.testing.assert_equal(decoder.decode_batch(pool, logits[:4]), texts[:4])
    print(json.dumps({"texts": texts, "seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
