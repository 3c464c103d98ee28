"""Several back-off models as one.

Every n-gram that any of them lists gets the weighted mean of their probabilities. Back-off weights
are then set anew, so only the other n-grams are an approximation of that mean.
"""

from collections.abc import Sequence

import numpy as np

from ngramkit.counting.index import NgramIndex
from ngramkit.counting.rebuild import Selection, rebuild
from ngramkit.errors import InputError, warn
from ngramkit.lm.fitting import fit_mixture, held_out_tokens, is_predicted
from ngramkit.lm.normalising import normalise
from ngramkit.lm.scoring import Scorer
from ngramkit.lm.tables import backoffs, log10, log_probs, probabilities, widths
from ngramkit.reading.texts import Texts
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, STOP, UNK, Vocabulary

Tables = tuple[NgramIndex, Vocabulary]


def check_tokenizers(tokenizers: list[Tokenizer]) -> None:
    """A pretokenized model does not say how its text was made, so it may go with any."""
    known = [one.to_settings() for one in tokenizers if one != Tokenizer.pretokenized()]
    for name in sorted({name for own in known for name in own} - {"split_sentences"}):
        if any(own.get(name) != known[0].get(name) for own in known):
            raise InputError(
                f"the models' tokenizers differ in {name}, so their tokens do not match; "
                "train them alike (or in Python, pass tokenizer=)"
            )
    if any(one != tokenizers[0] for one in tokenizers):
        warn("the models have different tokenizers; the mixture has that of the first")


def mix(models: Sequence[Tables], weights: Sequence[float], threads: int | None) -> Tables:
    """A word has no probability in a model that lacks it, so that the sum stays 1."""
    vocabulary, order = Vocabulary(), max(index.order for index, _ in models)
    sources = [Selection(index, vocabulary.add(words.words())) for index, words in models]
    mixed, moves = rebuild(sources, len(vocabulary), widths(order), threads)
    suffixes = list(mixed.suffixes(threads))
    totals = [np.zeros(mixed.slots(n), np.float32) for n in range(1, order + 1)]
    for number, ((index, _), weight) in enumerate(zip(models, weights, strict=True)):
        probs = np.zeros(mixed.slots(1), np.float32)  # this model's, for all the mixed n-grams
        for n in range(1, order + 1):
            if n > 1:
                factors = np.ones(mixed.slots(n - 1), np.float32)
                if n <= index.order:
                    own = index.filled(n - 1)
                    factors[moves[n - 2][number][own]] = 10 ** backoffs(index, n - 1)[own]
                factors = np.repeat(factors, np.diff(mixed.levels[n - 2][:, -1]))
                probs = factors * probs.take(suffixes[n - 2], mode="clip")
            if n <= index.order:
                own = index.filled(n)
                probs[moves[n - 1][number][own]] = probabilities(index, n)[own]
            totals[n - 1] += np.float32(weight) * probs
    for n, total in enumerate(totals, 1):
        log_probs(mixed, n)[:] = log10(total)
    log_probs(mixed, 1)[[STOP, BOS]] = 0
    normalise(mixed, suffixes)
    return mixed, vocabulary


def fit_weights(
    models: Sequence[Tables], texts: Texts, tokenizer: Tokenizer, threads: int | None
) -> list[float]:
    everything = Vocabulary()
    for _, words in models:
        everything.add(words.words())
    tokens, probs = held_out_tokens(texts, everything, tokenizer, threads), []
    for index, words in models:
        own_ids = words.find(everything.words())
        own_ids[STOP] = STOP
        scores = Scorer(index, words).score_tokens(own_ids[tokens])[0]
        lacks = (own_ids[tokens] == UNK) & (tokens != UNK)
        probs.append(np.where(lacks, 0, 10 ** scores.astype(float))[is_predicted(tokens)])
    return fit_mixture(np.array(probs))
