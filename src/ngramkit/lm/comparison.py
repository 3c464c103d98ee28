"""Which order and which smoother predict held-out text best."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ngramkit.counting.windows import Orders, orders
from ngramkit.errors import DataWarning, InputError, warn
from ngramkit.lm.gathering import from_corpus
from ngramkit.lm.model import LanguageModel
from ngramkit.lm.recipe import Recipe, smoothing_name
from ngramkit.lm.smoothers import SMOOTHERS
from ngramkit.lm.training import train
from ngramkit.reading.texts import Texts, batches
from ngramkit.runtime.progress import progress
from ngramkit.text.corpus import encode
from ngramkit.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    import polars as pl

# Stupid back-off has no perplexity, since its scores are no probabilities.
_COMPARABLE = tuple(name for name in SMOOTHERS if name != "stupid-backoff")
_MANY_UNKNOWN = 0.01


def compare(
    texts: Texts,
    held_out: Texts,
    order: Orders = (1, 5),
    smoothing: str | Iterable[str] = _COMPARABLE,
    *,
    min_count: int = 1,
    max_words: int | None = None,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
) -> "pl.DataFrame":
    """Train a model for each smoother and order, and evaluate it on `held_out`.

    The columns are smoothing, order, and the figures of `evaluate`. `ngramkit.plot` draws them.
    """
    import polars as pl

    names = list(map(smoothing_name, [smoothing] if isinstance(smoothing, str) else smoothing))
    if not names:
        raise InputError(f"name some smoothers to compare, from {', '.join(_COMPARABLE)}")
    recipes = [
        Recipe(n, name, min_count=min_count, max_words=max_words)
        for name in names
        for n in orders(order)
    ]
    corpus, test = encode(texts, tokenizer, markers=True, threads=threads), list(batches(held_out))
    rows = []
    with progress("comparing", len(recipes), " models") as advance, warnings.catch_warnings():
        for recipe in recipes:
            ngrams = from_corpus(corpus, None, recipe, threads)
            with warnings.catch_warnings(action="ignore", category=DataWarning):
                model = LanguageModel(*train(ngrams, recipe, None, threads))
            figures = model.evaluate_batches(test, threads)
            rows.append({"smoothing": recipe.smoothing, "order": recipe.order, **figures})
            warnings.simplefilter("ignore", DataWarning)  # A remark on unknown words holds for all.
            advance(1)
    unknown = figures.oov / figures.tokens
    if unknown > _MANY_UNKNOWN and min_count == 1 and max_words is None and len(names) > 1:
        warn(
            f"{unknown:.0%} of the held-out tokens are unknown, which favours smoothers that spare "
            "much for those, as katz does; compare with --min-count 2 (in Python, min_count=2)"
        )
    return pl.DataFrame(rows)
