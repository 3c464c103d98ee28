"""The words of a model: which it knows, how often each occurs, and which survive pruning."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.lm.recipe import Recipe
from ngramkit.runtime.arrays import U32, Flags
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, STOP, UNK, Vocabulary


@dataclass(frozen=True)
class Unigrams:
    vocabulary: Vocabulary
    tokenizer: Tokenizer
    counts: NDArray[Any]  # <s> has 0, since it is never predicted
    sentences: int
    tokens: int
    kept: Flags
    barred: Flags | None  # N-grams that hold one of these are pruned.
    words: int  # as the uniform distribution counts them: with <unk> and </s>, without <s>

    @classmethod
    def of(
        cls, counts: NDArray[Any], vocabulary: Vocabulary, tokenizer: Tokenizer, recipe: Recipe
    ) -> "Unigrams":
        sentences, counts[BOS] = int(counts[BOS]), 0
        tokens = int(counts.sum(dtype=np.int64)) - sentences
        # A count of 0 is that of an unseen word of a fixed vocabulary.
        kept, barred = (counts > recipe.prune[0]) | (counts == 0), None
        if recipe.only_words is not None:
            barred = np.ones(len(vocabulary), bool)
            barred[[BOS, EOS, *map(vocabulary.id, recipe.only_words), UNK]] = False
            kept &= ~barred
        kept[[STOP, UNK, BOS, EOS]] = False, True, True, True
        words = max(int(np.count_nonzero(kept)) - 1, recipe.least_vocabulary)
        return cls(vocabulary, tokenizer, counts, sentences, tokens, kept, barred, words)


def chosen_words(
    seen: Vocabulary, frequencies: NDArray[Any], recipe: Recipe, tokenizer: Tokenizer
) -> tuple[Vocabulary, U32]:
    """The model's vocabulary, and each seen word's id in it, which is UNK for those left out."""
    if recipe.vocabulary is not None:
        is_seen, listed = partial(seen.id, missing=STOP), list[str]()
        for word in recipe.vocabulary:
            if tokenizer.cleans:
                listed += tokenizer.split_ngram(word, is_seen)
            else:
                listed.append(word if is_seen(word) else tokenizer.spell(word))
        vocabulary = Vocabulary(listed)
        new_ids = vocabulary.find(seen.words())
        new_ids[STOP] = STOP
        return vocabulary, new_ids
    ids = np.flatnonzero(frequencies >= recipe.min_count)
    ids = ids[ids >= len(RESERVED)]
    best = np.argsort(-frequencies[ids].astype(float), kind="stable")[: recipe.max_words]
    return seen.subset(np.sort(ids[best]).astype(np.uint32))
