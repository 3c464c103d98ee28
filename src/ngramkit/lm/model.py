"""The language model as users see it."""

import math
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Self

import numpy as np

from ngramkit.counting.index import NgramIndex
from ngramkit.errors import InputError
from ngramkit.lm.evaluation import Evaluation, Totals
from ngramkit.lm.scoring import Scorer
from ngramkit.lm.tables import widths
from ngramkit.reading.batch import LAST_LINE_END, Batch
from ngramkit.reading.texts import Text, Texts, batches
from ngramkit.runtime.arrays import F64
from ngramkit.runtime.threads import map_ordered
from ngramkit.storage.archive import Archive, require
from ngramkit.storage.atomic import StrPath, content_suffix
from ngramkit.storage.saveable import Saveable
from ngramkit.text.short import SHORT_TEXT
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or
from ngramkit.text.vocabulary import BOS, STOP, Vocabulary

_BATCH_BYTES = 1 << 18  # small enough for a test set to keep all threads busy
_MARKER = re.compile("(<s>|</s>|<unk>)")


class LanguageModel(Saveable):
    """A back-off n-gram model. Get one from `LanguageModel.train` or `ngramkit.load`.

    It never changes, so threads can share it, and it can be pickled to other processes.
    """

    KIND: ClassVar[str] = "language model"

    def __init__(
        self,
        index: NgramIndex,
        vocabulary: Vocabulary,
        tokenizer: Tokenizer,
        training: dict[str, Any],
    ) -> None:
        self._index, self._vocabulary, self._training = index, vocabulary, training
        self._tokenizer = tokenizer
        self._scorer = Scorer(index, vocabulary)
        self._short = self._scorer.short
        self._verbatim = tokenizer == Tokenizer.pretokenized()

    @classmethod
    def train(
        cls,
        texts: Texts,
        order: int = 5,
        smoothing: str = "kneser-ney",
        *,
        prune: int | Sequence[int] = 0,
        tokenizer: Tokenizer | None = None,
        threads: int | None = None,
    ) -> Self:
        """Estimate an interpolated modified Kneser-Ney model.

        `prune` has a count for each order, the last repeating: `(0, 0, 1)` drops the n-grams of
        three or more tokens that occur once. The default tokenizer lowercases, keeps punctuation
        and splits sentences; token lists are taken as they are, a sentence each.
        """
        from ngramkit.lm.training import train

        return cls(*train(texts, order, smoothing, prune, tokenizer, threads))

    @property
    def order(self) -> int:
        return self._index.order

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer

    def __repr__(self) -> str:
        return f"<LanguageModel: order {self.order}, {len(self._vocabulary) - 1:,} words>"

    def __contains__(self, word: str) -> bool:
        """Whether the model knows the word."""
        tokens = self._tokens_of_word(word)
        return len(tokens) == 1 and self._vocabulary.id(tokens[0]) >= BOS

    def info(self) -> dict[str, Any]:
        """The order, the number of n-grams of each order, the tokenizer and how it was trained."""
        ngrams = [self._index.count(n) for n in range(1, self.order + 1)]
        tokenizer = self._tokenizer.to_settings()
        return {
            "order": self.order,
            "ngrams": ngrams,
            "tokenizer": tokenizer,
            **deepcopy(self._training),
        }

    def score(self, text: Text, *, bos: bool = True, eos: bool = True) -> float:
        """The log10 probability of a text: the sum over its sentences, with their markers.

        Turn `bos` or `eos` off for a fragment. A text without tokens is one empty sentence.
        """
        line: bytes | None = None
        if not isinstance(text, str):
            line = _as_line(text)
        elif self._verbatim:
            line = text.encode()
        elif not self._tokenizer.spaces_in_tokens:
            line = self._tokenizer.rewrite_one(text).encode()
        if line is not None and len(line) <= SHORT_TEXT:
            return self._short.value(bos, eos, line + LAST_LINE_END)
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
        score = self._scorer.for_batches(self._tokenizer, bos, eos)

        def by_text(batch: Batch) -> tuple[Batch, F64, Totals]:
            scored = score(batch)
            scores = scored.by_text()
            if not scores.all():
                without_sentences = np.diff(scored.text_ends, prepend=0) == 0
                scores[without_sentences] = self.score([], bos=bos, eos=eos)
            return batch, scores, Totals(*scored.census())

        total = Totals()
        for batch, scores, totals in map_ordered(by_text, batches(texts, _BATCH_BYTES), threads):
            total += totals
            yield batch, scores
        total.remark_on_unknown_words()

    def evaluate(self, texts: Texts, *, threads: int | None = None) -> Evaluation:
        """Perplexity and related figures, over all the tokens of the texts."""
        score = self._scorer.for_batches(self._tokenizer, True, True)
        parts = map_ordered(lambda b: Totals.of(score(b)), batches(texts, _BATCH_BYTES), threads)
        total = sum(parts, Totals())
        total.remark_on_unknown_words()
        return total.evaluation()

    def perplexity(self, texts: Texts, *, threads: int | None = None) -> float:
        """10 to the minus mean log10 probability of the tokens, sentence ends included."""
        return self.evaluate(texts, threads=threads).perplexity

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
        before = self._tokens_with_markers(context) if isinstance(context, str) else list(context)
        ids = [*map(self._vocabulary.id, before[-self.order :] + following), STOP]
        log_probs = self._scorer.score_tokens(np.array(ids, np.uint32))
        return math.pow(10, sum(log_probs[-len(following) - 1 : -1].tolist()))

    def to_arpa(self, path: StrPath, *, threads: int | None = None) -> None:
        """Write the model as ARPA text, compressed if the name ends in .gz, .bz2, .xz or .zst."""
        from ngramkit.lm.arpa_writer import write_arpa

        write_arpa(self._index, self._vocabulary, self._tokenizer, path, threads)

    def save(self, path: StrPath, *, threads: int | None = None) -> None:
        """Write a file for `ngramkit.load`. A name that ends in .arpa or .arpa.gz gives ARPA."""
        if is_arpa_name(path):
            self.to_arpa(path, threads=threads)
        else:
            super().save(path)

    def with_tokenizer(self, tokenizer: Tokenizer) -> Self:
        """The same model, reading texts in another way. Its tables are shared."""
        tokenizer = tokenizer_or(self._tokenizer, tokenizer)
        return type(self)(self._index, self._vocabulary, tokenizer, self._training)

    def to_archive(self) -> Archive:
        tokenizer = self._tokenizer.to_settings()
        settings = {"order": self.order, "tokenizer": tokenizer, "training": self._training}
        return Archive(self.KIND, settings, self._vocabulary.to_arrays() | self._index.to_arrays())

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        settings = archive.settings
        require(0 < settings["order"] <= len(archive.arrays), "the order is out of range")
        vocabulary = Vocabulary.from_archive(archive)
        index = NgramIndex.from_archive(archive, len(vocabulary), widths(settings["order"]))
        tokenizer = Tokenizer.from_settings(settings["tokenizer"])
        return cls(index, vocabulary, tokenizer, dict(settings["training"]))

    def _tokens_of_word(self, word: str) -> list[str]:
        if not isinstance(word, str):
            raise TypeError(f"expected a word as str, not {type(word).__name__}")
        return [word] if self._is_token(word) else self._tokenizer.split_ngram(word, self._is_token)

    def _is_token(self, word: str) -> bool:
        return self._vocabulary.id(word, STOP) != STOP

    def _tokens_with_markers(self, text: str) -> list[str]:
        parts = [text] if self._tokenizer.split == "spaces" else _MARKER.split(text)
        tokens: list[str] = []
        for part in parts:
            sentences = [[part]] if _MARKER.fullmatch(part) else self._tokenizer.sentences(part)
            if len(sentences) <= 1 and not _MARKER.fullmatch(part) and self._tokenizer.cleans:
                sentences = [self._tokenizer.split_ngram(part, self._is_token)]
            if len(sentences) > 1:
                tokens = ["<s>"]
            tokens += sentences[-1] if sentences else []
        return tokens


def is_arpa_name(path: StrPath) -> bool:
    return content_suffix(path) == ".arpa"


def _as_line(tokens: Sequence[str]) -> bytes | None:
    """The tokens as pretokenized text, if that splits into the same tokens again."""
    if not isinstance(tokens, list | tuple):
        return None
    line = " ".join(tokens)
    return line.encode() if line.isprintable() and line.count(" ") < max(len(tokens), 1) else None
