"""How well a model predicts some texts."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields

import numpy as np

from ngramkit.errors import InputError, warn
from ngramkit.lm.scoring import Scored
from ngramkit.runtime.arrays import F64
from ngramkit.text.vocabulary import EOS, UNK


@dataclass(frozen=True, eq=False)
class Evaluation(Mapping[str, float]):
    """Read its figures as attributes or as a mapping."""

    perplexity: float
    perplexity_known: float  # with unknown words left out
    cross_entropy: float  # bits a token
    log_likelihood: float  # mean log10 probability of a token
    tokens: int  # words and sentence ends
    oov: int  # unknown words

    def __getitem__(self, name: str) -> float:
        figure: float = vars(self)[name]
        return figure

    def __iter__(self) -> Iterator[str]:
        return (field.name for field in fields(self))

    def __len__(self) -> int:
        return len(fields(self))


@dataclass(frozen=True)
class Totals:
    words: int = 0
    unknown: int = 0
    sentence_ends: int = 0
    known_log_prob: float = 0.0
    unknown_log_prob: float = 0.0

    @classmethod
    def of(cls, scored: Scored) -> "Totals":
        known, unknown = scored.tokens >= EOS, scored.tokens == UNK
        sums = (float(scored.log_probs[part].sum(dtype=np.float64)) for part in (known, unknown))
        return cls(*scored.census(), *sums)

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def remark_on_unknown_words(self) -> None:
        if 2 * self.unknown > self.words:
            warn(
                f"{self.unknown / self.words:.0%} of the words are unknown to the model; the "
                "likely cause is a letter case or tokenization other than that of its training text"
            )

    def evaluation(self) -> Evaluation:
        tokens = self.words + self.sentence_ends
        if tokens == 0:
            raise InputError("there is no text to evaluate; check that the input is not empty")
        mean = (self.known_log_prob + self.unknown_log_prob) / tokens
        known = _perplexity(self.known_log_prob / (tokens - self.unknown))
        return Evaluation(
            _perplexity(mean), known, -mean * math.log2(10), mean, tokens, self.unknown
        )


def joined_measures(parts: Iterable[tuple[F64, Totals]]) -> tuple[F64, Totals]:
    values, totals = zip((np.empty(0), Totals()), *parts, strict=True)
    return np.concatenate(values), sum(totals, Totals())


def _perplexity(mean_log_prob: float) -> float:
    return math.pow(10, -mean_log_prob) if mean_log_prob > -308 else math.inf
