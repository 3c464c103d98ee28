"""`sentiment`: the polarity of English texts, from VADER (Hutto and Gilbert, 2014)."""

from collections.abc import Iterator
from functools import cache, reduce
from numbers import Real
from statistics import fmean
from typing import TYPE_CHECKING, Any

import regex

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.reading.texts import Texts, batches
from ngramkit.text.characters import standard_form

if TYPE_CHECKING:
    import polars as pl

_WORDS_AT_ONCE = 200  # VADER's time grows as the square of this, and its score sticks at ±1.
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")  # It makes words of each.


def sentiment(texts: Texts, *, neutral: float = 0.05) -> "pl.DataFrame":
    """A row for each text: its `polarity` from -1 to 1, and its `sentiment` as a word.

    neutral: a polarity is positive from this on, and negative from minus this.

    >>> sentiment(["A lovely day!", "It isn’t good.", "It is Tuesday."])["sentiment"].to_list()
    ['positive', 'negative', 'neutral']
    """
    frames = (frame for _, frame in sentiment_stream(texts, neutral))
    return reduce(lambda above, below: above.vstack(below), frames)


def sentiment_stream(texts: Texts, neutral: float) -> Iterator[tuple[Batch, "pl.DataFrame"]]:
    """`sentiment` in constant memory. The last batch is empty."""
    import polars as pl

    if not isinstance(neutral, Real) or not 0 <= neutral <= 1:
        raise InputError(f"neutral must be from 0 to 1, such as 0.05, not {neutral!r}")

    def word(polarity: float) -> str:
        if polarity == 0 or abs(polarity) < neutral:
            return "neutral"
        return "positive" if polarity > 0 else "negative"

    def rated(batch: Batch) -> tuple[Batch, pl.DataFrame]:
        values = list(map(cache(_polarity), batch.strings()))
        schema = {"polarity": pl.Float64, "sentiment": pl.String}
        return batch, pl.DataFrame([values, [*map(word, values)]], schema, orient="col")

    yield from (rated(batch.as_texts()) for batch in batches(texts))
    yield rated(Batch.of_strings([]))


def _polarity(text: str) -> float:
    """A long text has the mean of those of its pieces that are not neutral."""
    text = standard_form(text)  # VADER knows only the straight apostrophe.
    words = (_EMOJI.sub(r" \g<0>", text) if len(text) > _WORDS_AT_ONCE else text).split()
    pieces = (words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE))
    scores = (_analyzer().polarity_scores(" ".join(piece))["compound"] for piece in pieces)
    return fmean([*filter(None, scores)] or [0])


@cache
def _analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()
