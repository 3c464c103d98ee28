"""What one pass over the input found: its labels, what was left out, and the line that says so."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ngramkit.runtime.arrays import U32

_LABELS_NAMED = 6
_NOUN = r"\b(row|line|document|file|table|header|record|text|word|label|duplicate)\b"


class LabelBook:
    """Each text's label. Spellings that differ in case, spaces or Unicode form are one label."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._spellings: list[Counter[str]] = []
        self._runs: list[NDArray[np.unsignedinteger]] = []

    def add(self, spellings: list[str | None], places: NDArray[np.integer]) -> None:
        """The next texts have the labels `spellings[places]`."""
        uses = np.bincount(places, minlength=len(spellings)).tolist()
        numbers = list(map(self._number, spellings, uses))
        self._runs.append(np.array(numbers, np.min_scalar_type(len(self._numbers)))[places])

    def repeat(self, spelling: str | None, texts: int) -> None:
        if texts:
            number = self._number(spelling, texts)
            self._runs.append(np.broadcast_to(np.uint32(number), texts))

    def extend(self, later: "LabelBook") -> None:
        numbers = [max(map(self._number, used, used.values())) for used in later._spellings]
        renumbering = np.array(numbers, np.min_scalar_type(len(self._numbers)))
        for run in later._runs:
            same = run.min(initial=len(numbers)) == run.max(initial=0)
            self._runs.append(np.broadcast_to(renumbering[run[: 1 if same else None]], len(run)))

    def _number(self, spelling: str | None, uses: int) -> int:
        spelling = " ".join(unicodedata.normalize("NFC", spelling or "").split())
        folded = unicodedata.normalize("NFKC", spelling).casefold()
        # A column of whole numbers with a gap in it is saved as 1.0 and 2.0.
        key = re.sub(r"^(-?\d+)\.0$|(?<=\w)\.$", r"\1", folded)
        number = self._numbers.setdefault(key, len(self._numbers))
        if number == len(self._spellings):
            self._spellings.append(Counter())
        self._spellings[number][spelling] += uses
        return number

    def sizes(self) -> dict[str | None, int]:
        """Each label in its most common spelling, and its number of texts."""
        return {used.most_common(1)[0][0] or None: used.total() for used in self._spellings}

    def numbered(self) -> tuple[list[str | None], U32]:
        """The labels, and each text's number among them."""
        return list(self.sizes()), np.concatenate([np.empty(0, np.uint32), *self._runs])


@dataclass
class Findings:
    read: Counter[str] = field(default_factory=Counter)  # by kind: "row", "line", "document"
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    labels: LabelBook = field(default_factory=LabelBook)
    encodings: dict[str, None] = field(default_factory=dict)

    def extend(self, later: "Findings") -> None:
        self.read.update(later.read)
        self.left_out.update(later.left_out)
        self.labels.extend(later.labels)
        self.encodings |= later.encodings

    def guessed(self, encoding: str, _where: str) -> None:
        self.encodings[encoding.replace("_", "-")] = None

    def summary(self, name: str, choices: list[str], labels_from: str | None) -> str:
        read = " and ".join(plural(count, kind) for kind, count in self.read.items())
        parts = [f"{name}: {read}", *choices]
        if labels_from:
            sizes = self.labels.sizes()
            named = [f"{label or 'none':.30}: {size:,}" for label, size in sizes.items()]
            listed = ", ".join(named) if len(named) <= _LABELS_NAMED else f"{len(named):,} labels"
            parts.append(f"labels from {labels_from}" + (f" ({listed})" if named else ""))
        if self.encodings:
            parts.append(f"read as {' and '.join(self.encodings)}")
        if +self.left_out:
            reasons = (plural(count, reason) for reason, count in (+self.left_out).items())
            parts.append(f"left out {', '.join(reasons)}")
        return "; ".join(parts)


def plural(count: int, thing: str) -> str:
    """`2 rows without text`"""
    many = re.sub(_NOUN, r"\1s", thing, count=1)
    return f"{count:,} {thing if count == 1 else many}"
