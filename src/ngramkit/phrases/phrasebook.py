"""Phrases that were found, apart from the corpus that they were found in."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ngramkit.counting.index import MAX_ORDER
from ngramkit.phrases.finding import Found
from ngramkit.phrases.joining import Round
from ngramkit.storage.archive import Archive, require
from ngramkit.text.corpus import Corpus
from ngramkit.text.numbering import renumber
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import RESERVED, STOP, Vocabulary

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Phrasebook:
    found: Found
    vocabulary: Vocabulary  # the phrases' words and their joined tokens
    tokenizer: Tokenizer

    @classmethod
    def of(cls, found: Found, everything: Vocabulary, tokenizer: Tokenizer) -> "Phrasebook":
        used = np.zeros(len(everything), bool)
        for one in found.rounds:
            used[one.table] = used[one.joined] = True
        used[: len(RESERVED)] = False
        vocabulary, ids = everything.subset(np.flatnonzero(used).astype(np.uint32))
        rounds = [Round(ids[one.table], ids[one.joined]) for one in found.rounds]
        return cls(found._replace(rounds=rounds), vocabulary, tokenizer)

    @cached_property
    def strings(self) -> list[str]:
        return self.vocabulary.strings()

    def apply(self, corpus: Corpus, threads: int | None) -> Corpus:
        """Use up the tokens. The new ids are ours, and after those the corpus's own."""
        ids = self.vocabulary.find(corpus.vocabulary.words(), STOP)
        unknown = np.flatnonzero(ids == STOP)[1:]
        ids[unknown] = unknown + len(self.vocabulary)
        renumber(corpus.tokens, ids)
        for one in self.found.rounds:
            corpus = one.apply(corpus, threads)
        return replace(corpus, vocabulary=self.vocabulary)

    def listing(self, min_count: int) -> "pl.DataFrame":
        import polars as pl

        figures = self._by_words()
        within = {
            part
            for words, (count, _) in figures.items()
            for start in range(len(words) - 1)
            for end in range(start + 2, len(words) + (start > 0))
            if (part := words[start:end]) in figures and figures[part][0] - count < min_count
        }
        listed = [
            (" ".join(key), len(key), *own) for key, own in figures.items() if key not in within
        ]
        return pl.DataFrame(
            listed, {"phrase": str, "words": int, "count": int, "score": float}, orient="row"
        )

    def _by_words(self) -> dict[tuple[str, ...], tuple[int, float]]:
        """Each phrase's count and best score. A long one may be made in several ways."""
        parts, figures = dict[int, tuple[str, ...]](), dict[tuple[str, ...], tuple[int, float]]()
        rated = zip(self.found.counts.tolist(), self.found.scores.tolist(), strict=True)
        for one in self.found.rounds:
            spelled = [
                tuple(
                    word for t in tokens if t != STOP for word in parts.get(t) or [self.strings[t]]
                )
                for tokens in one.table.tolist()
            ]
            parts |= zip(one.joined.tolist(), spelled, strict=True)
            for words, (count, score) in zip(spelled, rated, strict=False):
                earlier, best = figures.get(words, (0, score))
                figures[words] = earlier + count, max(best, score)
        return figures

    def to_archive(self) -> Archive:
        rounds, counts, scores = self.found
        arrays = self.vocabulary.to_arrays() | {"counts": counts, "scores": scores}
        for number, one in enumerate(rounds):
            arrays |= {f"table{number}": one.table, f"joined{number}": one.joined}
        return Archive(
            "book", {"rounds": len(rounds), "tokenizer": self.tokenizer.to_settings()}, arrays
        )

    @classmethod
    def from_archive(cls, archive: Archive) -> "Phrasebook":
        vocabulary, rounds = Vocabulary.from_archive(archive), []
        for number in range(archive.settings["rounds"]):
            table = archive.array(f"table{number}", np.uint32, 2)
            joined = archive.array(f"joined{number}", np.uint32)
            require(len(table) == len(joined) and 1 < table.shape[1] <= MAX_ORDER, "a wrong shape")
            require(max(table.max(), joined.max()) < len(vocabulary), "a word is missing")
            require(((table[:, :-1] != STOP) >= (table[:, 1:] != STOP)).all(), "a phrase has a gap")
            rounds.append(Round(table, joined))
        found = Found(
            rounds, archive.array("counts", np.int64), archive.array("scores", np.float64)
        )
        require(
            len(found.counts) == len(found.scores) == sum(len(r.table) for r in rounds), "no counts"
        )
        return cls(found, vocabulary, Tokenizer.from_settings(archive.settings["tokenizer"]))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_archive, (self.to_archive(),)
