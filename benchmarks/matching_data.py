"""Lists to match: two public pairs with their answers, and made-up ones of any size."""

import csv
import random
from pathlib import Path

# The files, and the share of first answers that must be right
PAIRS = {
    "Abt-Buy": (
        ("abt_buy/Abt.csv", "abt_buy/Buy.csv", "abt_buy/abt_buy_perfectMapping.csv"),
        0.885,
    ),
    "DBLP-ACM": (
        ("dblp_acm/DBLP2.csv", "dblp_acm/ACM.csv", "dblp_acm/DBLP-ACM_perfectMapping.csv"),
        0.987,
    ),
}


def public_pair(data: Path, name: str) -> tuple[list[str], list[str], set[tuple[str, str]]]:
    """Both lists of names, and the true pairs. Equal names cannot be told apart, so ids are not."""
    left, right, pairs = (
        [row[:2] for row in csv.reader((data / file).read_text("latin-1").split("\n")) if row][1:]
        for file in PAIRS[name][0]
    )
    left, right = dict(left), dict(right)
    return [*left.values()], [*right.values()], {(left[a], right[b]) for a, b in pairs}


def share_right(found: list[tuple[str, str]], truth: set[tuple[str, str]]) -> float:
    """Of the left texts that have a match."""
    matchable = {left for left, _ in truth}
    judged = [pair in truth for pair in found if pair[0] in matchable]
    return sum(judged) / len(judged)


def short_texts(corpus: Path, count: int) -> tuple[list[str], list[str]]:
    """Runs of 3 to 6 words. Four in five on the left are one on the right with a slip or two."""
    words, chance = [w for w in corpus.read_text("utf-8").split() if w.isalpha()], random.Random(0)

    def drawn() -> str:
        start = chance.randrange(len(words) - 6)
        return " ".join(words[start : start + chance.randint(3, 6)])

    def mistyped(text: str) -> str:
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(["", *"aeinrst"]) + text[at + chance.randint(0, 1) :]
        return text

    right = [drawn() for _ in range(count)]
    left = [mistyped(text) if chance.random() < 0.8 else drawn() for text in right]
    chance.shuffle(left)
    return left, right
