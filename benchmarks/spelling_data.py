"""Real misspellings, and real sentences to put them in. The speller is fitted on none of them."""

import random
import re
from pathlib import Path

import ngramkit as nk

Pairs = list[tuple[str, str]]  # typed, and meant


def wikipedia(data: Path) -> Pairs:
    """Its single words."""
    pairs, right = [], ""
    for line in (data / "spelling" / "wikipedia.dat").read_text("utf-8").split():
        if line.startswith("$"):
            right = line[1:]
        elif "_" not in line + right:
            pairs.append((line, right))
    return pairs


def birkbeck(data: Path) -> Pairs:
    lines = (data / "spelling" / "spell-testset1.txt").read_text("utf-8").splitlines()
    parts = (line.partition(":") for line in lines)
    return [(wrong, right) for right, _, wrongs in parts for wrong in wrongs.split()]


def share_right(corrected: list[str], pairs: Pairs) -> float:
    same = (one.lower() == right.lower() for one, (_, right) in zip(corrected, pairs, strict=True))
    return sum(same) / len(pairs)


def share_changed(speller: nk.Speller, texts: list[str]) -> float:
    """Of all words. One that is split or joined counts once."""
    changed = 0
    for text, corrected in zip(texts, speller.correct_batch(texts), strict=True):
        after = set(corrected.split())
        changed += sum(word not in after for word in text.split())
    return changed / sum(len(re.findall(r"\S*[^\W\d]\S*", text)) for text in texts)


def planted(sentences: list[str], pairs: Pairs) -> Pairs:
    """The sentences that hold a word with a known misspelling, so misspelled, and that word."""
    wrong_forms, chance, found = {}, random.Random(0), []
    for wrong, right in pairs:
        wrong_forms.setdefault(right, []).append(wrong)
    for words in map(str.split, sentences):
        if places := [at for at, word in enumerate(words) if word in wrong_forms]:
            at = chance.choice(places)
            typed = [*words[:at], chance.choice(wrong_forms[words[at]]), *words[at + 1 :]]
            found.append((" ".join(typed), words[at]))
    return found


def share_mended(speller: nk.Speller, sentences: Pairs) -> float:
    """Of the `planted` misspellings."""
    corrected = speller.correct_batch([typed for typed, _ in sentences])
    mended = (
        after.split().count(meant) > typed.split().count(meant)
        for after, (typed, meant) in zip(corrected, sentences, strict=True)
    )
    return sum(mended) / len(sentences)
