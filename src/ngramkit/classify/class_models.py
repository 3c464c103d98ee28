"""The `language-model` method: one model a class, over one vocabulary."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ngramkit.classify.kinds import Explainer
from ngramkit.classify.splits import ALL, Examples
from ngramkit.errors import InputError
from ngramkit.lm import gathering, training
from ngramkit.lm.model import LanguageModel
from ngramkit.lm.recipe import Recipe
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import F64, I64, U32, Flags
from ngramkit.runtime.threads import map_ordered
from ngramkit.storage.archive import Archive, require
from ngramkit.storage.sharing import shared
from ngramkit.text.corpus import Corpus, arrange, encode_with
from ngramkit.text.numbering import KnownWords
from ngramkit.text.scans import Scan
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, STOP, UNK, Vocabulary


@shared
@dataclass(frozen=True)
class ClassModels:
    vocabulary: Vocabulary
    models: list[LanguageModel]

    @classmethod
    def train(
        cls,
        order: int,
        tokenizer: Tokenizer,
        batches: Sequence[Batch],
        examples: Examples,
        threads: int | None,
    ) -> tuple["ClassModels", F64, I64]:
        """The models, and the scores and numbers of the texts that were held back for a while."""
        scan = partial(_scan, tokenizer)
        corpus = encode_with(scan, tokenizer, batches, True, threads)
        filled = _sums(corpus.tokens >= len(RESERVED), corpus.text_ends) > 0
        if not filled.any():
            raise InputError(
                "the texts hold no n-grams to learn from; check the column of the text"
            )
        members = [filled & (examples.classes == one) for one in range(examples.class_count)]
        unknown = np.array([BOS, UNK, EOS, STOP], np.uint32)  # for a class without words

        def trained(split: int) -> "ClassModels":
            def model(own: Flags) -> LanguageModel:
                used, recipe = own & examples.trained_on(split), Recipe(order, quiet=True)
                texts = _part(corpus, np.flatnonzero(used))
                if not used.any():
                    texts = replace(texts, tokens=unknown, text_ends=np.array([len(unknown)]))
                ngrams = gathering.from_corpus(texts, None, recipe, threads)
                return LanguageModel(*training.train(ngrams, recipe, None, threads))

            return cls(corpus.vocabulary, list(map_ordered(model, members, threads)))

        splits = examples.splits(2 * examples.class_count)
        tried = [examples.held_back(split) for split in splits]
        parts = (_part(corpus, texts) for texts in tried)
        scores = [
            _scaled(*trained(split).totals(part.tokens, part.text_ends))
            for split, part in zip(splits, parts, strict=True)
        ]
        return trained(ALL), np.concatenate(scores), np.concatenate(tried)

    @property
    def tokenizer(self) -> Tokenizer:
        return self.models[0].tokenizer

    def with_tokenizer(self, tokenizer: Tokenizer) -> "ClassModels":
        return replace(self, models=[model.with_tokenizer(tokenizer) for model in self.models])

    def totals(self, tokens: U32, text_ends: I64) -> tuple[F64, F64]:
        """Each text's natural log probability by class, and its number of predicted tokens."""
        predicted = (tokens != STOP) & (tokens != BOS)
        by_token = (model.score_ids(tokens)[0] * predicted for model in self.models)
        logs = np.column_stack([_sums(own, text_ends) for own in by_token])
        return math.log(10) * logs, _sums(predicted, text_ends)[:, None]

    def perplexities(self) -> Callable[[Batch], F64]:
        """For any thread: by text and class. A text without tokens has NaN."""
        read = self._reader()

        def perplexity(batch: Batch) -> F64:
            logs, tokens = self.totals(*read(batch))
            return np.exp(-logs / np.where(tokens > 0, tokens, np.nan))

        return perplexity

    def scorer(self) -> Callable[[Batch], tuple[F64, Flags]]:
        """For any thread: each text's score by class, and whether any token of it is known."""
        read = self._reader()

        def score(batch: Batch) -> tuple[F64, Flags]:
            tokens, text_ends = read(batch)
            known = _sums(tokens >= len(RESERVED), text_ends) > 0
            return _scaled(*self.totals(tokens, text_ends)), known

        return score

    def explainer(self) -> Explainer:
        """Its n-grams are each token with its context."""
        read, tokenizer, order = self._reader(), self.tokenizer, self.models[0].order

        def explain(text: Batch, first: int, second: int) -> list[tuple[str, list[str], F64]]:
            ids = read(text)[0]
            words, places = (
                self.vocabulary.strings(ids),
                np.flatnonzero((ids != STOP) & (ids != BOS)),
            )
            starts = np.maximum.accumulate(np.arange(len(ids)) * (ids == BOS))
            names = [
                tokenizer.joiner.join(words[max(at - order + 1, starts[at]) : at + 1])
                for at in places
            ]
            ours, theirs = (self.models[one].score_ids(ids)[0][places] for one in (first, second))
            return [(tokenizer.unit, names, _scaled(math.log(10) * (ours - theirs), len(places)))]

        return explain

    def _reader(self) -> Callable[[Batch], tuple[U32, I64]]:
        words = KnownWords(self.tokenizer, self.vocabulary)

        def read(batch: Batch) -> tuple[U32, I64]:
            scan = _scan(self.tokenizer, batch)
            return arrange(scan, words.look_up(scan), True, True)

        return read

    def to_archive(self) -> Archive:
        archive = Archive("models", {}, {})
        for number, model in enumerate(self.models):
            archive = archive.holding(str(number), model.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive, class_count: int) -> "ClassModels":
        models = [LanguageModel.from_archive(archive.part(str(one))) for one in range(class_count)]
        require(len({model.words_known for model in models}) == 1, "the vocabularies differ")
        return cls(Vocabulary.from_archive(archive.part("0")), models)


def _scan(tokenizer: Tokenizer, batch: Batch) -> Scan:
    """Token lists hold words, which a model of characters must still take apart."""
    return tokenizer.scan(batch if tokenizer.unit == "words" else batch.as_texts())


def _scaled(logs: F64, tokens: F64 | int) -> F64:
    """Tokens are far from independent, so evidence grows as the root of a text's length."""
    return np.divide(logs, np.sqrt(np.maximum(tokens, 1)), dtype=float)


def _sums(values: np.ndarray, text_ends: I64) -> F64:
    sizes, sums = np.diff(text_ends, prepend=0), np.zeros(len(text_ends))
    sums[sizes > 0] = np.add.reduceat(values, (text_ends - sizes)[sizes > 0], dtype=float)
    return sums


def _part(corpus: Corpus, texts: I64) -> Corpus:
    sizes = np.diff(corpus.text_ends, prepend=0)[texts]
    ends = np.cumsum(sizes)
    places = np.arange(sizes.sum()) + np.repeat(corpus.text_ends[texts] - ends, sizes)
    return replace(corpus, tokens=corpus.tokens[places], text_ends=ends)
