"""Perplexity filtering as it is usually written: MODEL INPUT OUTPUT MOST."""

import json
import sys
from pathlib import Path

import kenlm


def main(binary: str, source: str, target: str, most: str) -> None:
    score, limit = kenlm.Model(binary).score, float(most)
    with Path(source).open(encoding="utf-8") as lines, Path(target).open("w") as kept:
        for line in lines:
            record = json.loads(line)
            sentences = record["text"].split("\n")
            tokens = sum(sentence.count(" ") + 2 for sentence in sentences)
            record["perplexity"] = 10 ** (-sum(map(score, sentences)) / tokens)
            if record["perplexity"] <= limit:
                kept.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
