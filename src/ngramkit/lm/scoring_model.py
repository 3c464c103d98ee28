"""What every language model can do: score text."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from ngramkit.errors import InputError
from ngramkit.lm.evaluation import Evaluation, Totals, joined_measures
from ngramkit.lm.explanation import Explanation, Step
from ngramkit.lm.scoring import TokenScorer, for_batches
from ngramkit.reading.batch import Batch
from ngramkit.reading.texts import Text, Texts, batches
from ngramkit.runtime.arrays import F32, F64, U8
from ngramkit.runtime.threads import map_ordered
from ngramkit.text.numbering import WordIds
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or
from ngramkit.text.vocabulary import BOS, STOP, UNK

_BATCH_BYTES = 1 << 18  # small enough for a test set to keep all threads busy
_FOREIGN_ID = "an id or a state is not this model's; use those that it gave"
_MARKER = re.compile("(<s>|</s>|<unk>)")


class ScoringModel:
    """It never changes, so threads can share it, and it can be pickled to other processes."""

    scores_one_quickly = False  # whether `score` has a route for a single short text

    def __init__(self, words: WordIds, scorer: TokenScorer, tokenizer: Tokenizer) -> None:
        self._words, self._scorer = words, scorer
        self._use(tokenizer)

    def _use(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._verbatim = tokenizer, tokenizer == Tokenizer.pretokenized()

    @property
    def order(self) -> int:
        return self._scorer.order

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer

    @property
    def words_known(self) -> int:
        """With `<s>`, `</s>` and `<unk>`."""
        return len(self._words) - 1

    def with_tokenizer(self, tokenizer: Tokenizer) -> Self:
        """The same model, reading texts in another way. Its tables are shared."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._use(tokenizer_or(self._tokenizer, tokenizer))
        return other

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: order {self.order}, {self.words_known:,} words>"

    def __contains__(self, word: str) -> bool:
        """Whether the model knows the word."""
        tokens = self._tokens_of_word(word)
        return len(tokens) == 1 and self._words.id(tokens[0]) >= BOS

    def score(self, text: Text, *, bos: bool = True, eos: bool = True) -> float:
        """The log10 probability of a text: the sum over its sentences, with their markers.

        Turn `bos` or `eos` off for a fragment. A text without tokens is one empty sentence.
        """
        return float(next(self.score_stream([text], bos=bos, eos=eos, threads=1))[1][0])

    def score_batch(
        self, texts: Texts, *, bos: bool = True, eos: bool = True, threads: int | None = None
    ) -> F64:
        """`score` for each text, as an array."""
        stream = self.score_stream(texts, bos=bos, eos=eos, threads=threads)
        return np.concatenate([np.empty(0), *(scores for _, scores in stream)])

    def score_stream(
        self, texts: Texts, *, bos: bool = True, eos: bool = True, threads: int | None = None
    ) -> Iterator[tuple[Batch, F64]]:
        """`score_batch` in constant memory: some texts at a time, with their scores."""
        score = for_batches(self._scorer, self._words, self._tokenizer, bos, eos)

        def by_text(batch: Batch) -> tuple[Batch, F64, Totals]:
            scored = score(batch)
            scores = scored.by_text()
            if not scores.all():
                without_sentences = np.diff(scored.text_ends, prepend=0) == 0
                scores[without_sentences] = self.explain([], bos=bos, eos=eos).score
            return batch, scores, Totals(*scored.census())

        total = Totals()
        for batch, scores, totals in map_ordered(by_text, batches(texts, _BATCH_BYTES), threads):
            total += totals
            yield batch, scores
        total.remark_on_unknown_words()

    def evaluate(self, texts: Texts, *, threads: int | None = None) -> Evaluation:
        """Perplexity and related figures, over all the tokens of the texts."""
        return self.evaluate_batches(batches(texts, _BATCH_BYTES), threads)

    def evaluate_batches(self, parts: Iterable[Batch], threads: int | None) -> Evaluation:
        score = for_batches(self._scorer, self._words, self._tokenizer, True, True)
        total = sum(map_ordered(lambda batch: Totals.of(score(batch)), parts, threads), Totals())
        total.remark_on_unknown_words()
        return total.evaluation()

    def perplexity(self, texts: Texts, *, threads: int | None = None) -> float:
        """10 to the minus mean log10 probability of the tokens, sentence ends included."""
        return self.evaluate(texts, threads=threads).perplexity

    def perplexity_batch(self, texts: Texts, *, threads: int | None = None) -> F64:
        """Each text's own `perplexity`, as an array. A text without words has NaN."""
        parts = map_ordered(self.perplexities(), batches(texts, _BATCH_BYTES), threads)
        values, totals = joined_measures(parts)
        totals.remark_on_unknown_words()
        return values

    def perplexities(self) -> Callable[[Batch], tuple[F64, Totals]]:
        """For the engine: a function for threads to measure the batches of one stream with."""
        score = for_batches(self._scorer, self._words, self._tokenizer, True, True)

        def measure(batch: Batch) -> tuple[F64, Totals]:
            scored = score(batch)
            return scored.perplexities(), Totals(*scored.census())

        return measure

    def prob(self, word: str, context: Text = ()) -> float:
        """The probability that `word` comes next after `context`.

        The context may be anywhere in a sentence; start it with `<s>` for the beginning of one.
        `</s>` is the end of the sentence, and `<unk>` any unknown word.
        """
        following = self._tokens_of_word(word)
        if not following:
            raise InputError(f"{word!r} holds no token; pass a word")
        if "<s>" in following:
            return 0.0
        log_probs = self.score_ids([*self._context_ids(context), *map(self._words.id, following)])[
            0
        ]
        return _power(sum(log_probs[-len(following) :].tolist()))

    def explain(self, text: Text, *, bos: bool = True, eos: bool = True) -> Explanation:
        """The factors of `score`: each token's probability, and the n-gram that it came from."""
        sentences = self._tokenizer.sentences(text) if isinstance(text, str) else [[*text]]
        steps = []
        for sentence in sentences or [[]]:
            inner = sentence[bos and sentence[:1] == ["<s>"] :]
            inner = inner[: len(inner) - (eos and inner[-1:] == ["</s>"])]
            stray = ["<s>"] * bos + ["</s>"] * eos
            inner = ["<unk>" if token in stray else token for token in inner if token]
            tokens = ["<s>"] * bos + inner + ["</s>"] * eos
            ids = list(map(self._words.id, tokens))
            log_probs, matched = self.score_ids(ids)
            for at, (log_prob, n) in enumerate(
                zip(log_probs.tolist(), matched.tolist(), strict=True)
            ):
                if ids[at] != BOS:
                    context = tuple(tokens[max(at - self.order + 1, 0) : at])
                    steps.append(Step(tokens[at], context, n, _power(log_prob), ids[at] != UNK))
        return Explanation(tuple(steps))

    def word_id(self, token: str) -> int:
        """The token's id for `score_ids`, which is 1 if it is unknown."""
        return self._words.id(token)

    def score_ids(self, ids: Sequence[int] | Any) -> tuple[F32, U8]:
        """Each token's log10 probability after those before it, and the order that matched.

        The id 0 parts one sequence from the next.
        """
        tokens = np.zeros(len(ids) + 1, np.uint32)
        tokens[:-1] = ids
        if tokens.max() >= self._scorer.ids:
            raise InputError(_FOREIGN_ID)
        log_probs, matched = self._scorer.score_tokens(tokens)
        return log_probs[:-1], matched[:-1]

    def score_next(self, context: tuple[int, ...], token: int) -> tuple[float, int]:
        """`score_ids` for one token, in fewer steps."""
        if max((*context, token)) >= self._scorer.ids:
            raise InputError(_FOREIGN_ID)
        log_probs, matched = self._scorer.score_tokens(np.array((*context, token, STOP), np.uint32))
        return log_probs.item(-2), matched.item(-2)

    def _is_token(self, word: str) -> bool:
        return self._words.id(word, STOP) != STOP

    def _tokens_of_word(self, word: str) -> list[str]:
        if not isinstance(word, str):
            raise TypeError(f"expected a word as str, not {type(word).__name__}")
        return [word] if self._is_token(word) else self._tokenizer.split_ngram(word, self._is_token)

    def _context_ids(self, context: Text) -> list[int]:
        """Those that the next token depends on."""
        tokens = self._tokens_with_markers(context) if isinstance(context, str) else list(context)
        return list(map(self._words.id, tokens[max(len(tokens) - self.order + 1, 0) :]))

    def _tokens_with_markers(self, text: str) -> list[str]:
        tokenizer, tokens = self._tokenizer, list[str]()
        for part in [text] if tokenizer.split == "spaces" else _MARKER.split(text):
            sentences = [[part]] if _MARKER.fullmatch(part) else tokenizer.sentences(part)
            if len(sentences) <= 1 and not _MARKER.fullmatch(part) and tokenizer.cleans:
                sentences = [tokenizer.split_ngram(part, self._is_token)]
            if len(sentences) > 1:
                tokens = ["<s>"]
            tokens += sentences[-1] if sentences else []
        return tokens


def _power(log_prob: float) -> float:
    """A file's back-off weights may be of any size."""
    return math.pow(10, min(log_prob, sys.float_info.max_10_exp))
