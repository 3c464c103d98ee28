"""The n-grams of one text, and the orders that users may ask for."""

from collections.abc import Iterable
from itertools import compress
from numbers import Integral

from ngramkit.counting.index import MAX_ORDER
from ngramkit.errors import InputError
from ngramkit.reading.texts import Text
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or

Orders = int | tuple[int, int]

_DEFAULT = Tokenizer()


def orders(n: Orders) -> range:
    """`3` means trigrams alone, and `(1, 3)` everything from unigrams to trigrams."""
    bounds = n if isinstance(n, tuple | list) else (n, n)
    if len(bounds) != 2 or not all(isinstance(bound, (int, Integral)) for bound in bounds):
        raise InputError(f"n must be a whole number or a pair such as (1, 3), not {n!r}")
    if not 1 <= bounds[0] <= bounds[1] <= MAX_ORDER:
        raise InputError(f"n must be from 1 to {MAX_ORDER}, the smaller first, not {n!r}")
    return range(bounds[0], bounds[1] + 1)


def ngrams(text: Text, n: Orders, *, tokenizer: Tokenizer | None = None) -> list[tuple[str, ...]]:
    """The n-grams of a text or a list of tokens, in reading order, the shorter ones first.

    >>> ngrams("Sales fell. Prices rose fast.", 2)
    [('sales', 'fell'), ('prices', 'rose'), ('rose', 'fast')]
    """
    tokenizer = tokenizer_or(_DEFAULT, tokenizer)
    if isinstance(text, str):
        sentences = tokenizer.sentences(text)
    elif isinstance(text, Iterable) and not isinstance(text, bytes):
        sentences = [[token for token in text if token != ""]]
    else:
        raise TypeError(f"expected a str or a list of tokens, not {type(text).__name__}")
    found = [
        ngram
        for length in orders(n)
        for tokens in sentences
        for ngram in zip(*(tokens[start:] for start in range(length)), strict=False)
    ]
    if not tokenizer.trim:
        return found
    tokens = [token for tokens in sentences for token in tokens]
    at_ends, anywhere = (set(compress(tokens, flags)) for flags in tokenizer.trimmed(tokens))
    return [g for g in found if at_ends.isdisjoint((g[0], g[-1])) and anywhere.isdisjoint(g)]
