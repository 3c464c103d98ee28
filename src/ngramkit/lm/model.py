"""The language model as users see it."""

import math
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import islice
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ngramkit.counting.counts import NgramCounts
from ngramkit.counting.index import NgramIndex
from ngramkit.errors import InputError, warn, whole_number
from ngramkit.lm.evaluation import Evaluation
from ngramkit.lm.scoring import Scorer
from ngramkit.lm.scoring_model import ScoringModel
from ngramkit.lm.tables import widths
from ngramkit.reading.batch import LAST_LINE_END, Batch
from ngramkit.reading.texts import Text, Texts, word_list
from ngramkit.runtime.threads import PerThread
from ngramkit.storage.archive import Archive, require
from ngramkit.storage.atomic import StrPath, content_suffix, replacing_compressed
from ngramkit.storage.saveable import Saveable
from ngramkit.storage.sharing import shared
from ngramkit.text.cleaning import WORD_GAP
from ngramkit.text.short import SHORT_TEXT
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or
from ngramkit.text.vocabulary import BOS, EOS, RESERVED, Vocabulary

if TYPE_CHECKING:
    from ngramkit.lm.next_words import Lottery, NextWords
    from ngramkit.resources.job import Engine
    from ngramkit.resources.memory import Size


@shared
class LanguageModel(ScoringModel, Saveable):
    """A back-off n-gram model. Get one from `LanguageModel.train` or `ngramkit.load`."""

    KIND: ClassVar[str] = "language model"
    scores_one_quickly = True

    def __init__(
        self,
        index: NgramIndex,
        vocabulary: Vocabulary,
        tokenizer: Tokenizer,
        training: dict[str, Any],
    ) -> None:
        self._index, self._vocabulary, self._training = index, vocabulary, training
        # Stupid back-off has its weight for unseen contexts too, which no table can hold.
        scorer = Scorer(index, vocabulary, math.log10(training.get("alpha", 1)))
        self._short, self._lotteries = scorer.short, PerThread(list["Lottery"])
        super().__init__(vocabulary, scorer, tokenizer)

    @classmethod
    def train(
        cls,
        texts: Texts | NgramCounts,
        order: int | None = None,
        smoothing: str = "kneser-ney",
        *,
        prune: int | Sequence[int] = 0,
        min_count: int = 1,
        max_words: int | None = None,
        vocabulary: Iterable[str] | None = None,
        weights: Iterable[float] | None = None,
        k: float | None = None,
        lambdas: Sequence[float] | None = None,
        held_out: Texts | None = None,
        discount: float | None = None,
        alpha: float | None = None,
        tokenizer: Tokenizer | None = None,
        threads: int | None = None,
        memory: "Size | None" = None,
        temp_dir: StrPath | None = None,
        engine: "Engine | None" = None,
    ) -> Self:
        """Estimate a model from texts, or from their counts of all orders up to `order`.

        The default tokenizer lowercases, keeps punctuation and splits sentences; token lists are
        taken as they are, a sentence each.

        order: 5, or that of the counts.
        smoothing: "kneser-ney", "mle", "add-k" (with `k`), "interpolated" (with `lambdas`, or
            `held_out` to fit them), "witten-bell", "absolute" (with `discount`), "katz", or
            "stupid-backoff" (with `alpha`).
        prune: a count for each order, the last repeating: `(0, 0, 1)` drops the n-grams of three
            or more tokens that occur once.
        min_count, max_words, vocabulary: the words to know. All others become `<unk>`.
        weights: how many times each text counts.
        memory, temp_dir: past a budget such as "2G", the work and the model go to files in that
            folder. The default is half of the memory that this process may still take.
        engine: "ray" trains on a Ray cluster.
        """
        from ngramkit.lm import gathering, training
        from ngramkit.lm.recipe import Recipe
        from ngramkit.resources.job import Job
        from ngramkit.text.spilling import engine_for

        given = {"k": k, "lambdas": lambdas, "discount": discount, "alpha": alpha}
        options = {name: value for name, value in given.items() if value is not None}
        if order is None:
            order = texts.orders[-1] if isinstance(texts, NgramCounts) else 5
        words = None if vocabulary is None else word_list(vocabulary, "vocabulary")
        recipe = Recipe(order, smoothing, options, prune, min_count, max_words, words)  # type: ignore[arg-type]
        if held_out is not None and (recipe.smoothing != "interpolated" or lambdas is not None):
            raise InputError(
                "held_out fits the lambdas of the smoothing interpolated; pass no others"
            )
        with Job(memory, temp_dir, engine_for(texts, engine), threads) as job:
            if not isinstance(texts, NgramCounts):
                ngrams = training.gather(job, texts, tokenizer, weights, recipe)
            elif weights is None and tokenizer in (None, texts.tokenizer):
                gathering.remark_on_size(texts, job)
                ngrams = gathering.from_counts(texts, recipe, threads)
            else:
                raise InputError("counts have their own tokenizer, and no texts to give weights to")
            return cls(*training.train(ngrams, recipe, held_out, threads))

    @classmethod
    def mix(
        cls,
        models: Iterable["LanguageModel"],
        weights: Sequence[float] | None = None,
        *,
        held_out: Texts | None = None,
        tokenizer: Tokenizer | None = None,
        threads: int | None = None,
    ) -> Self:
        """Interpolate models into one: by `weights`, by those that fit `held_out`, or equally."""
        from ngramkit.lm import mixing

        models = list(models)
        tables = [_proper_tables(model, "mixed") for model in models]
        if not models or (weights is not None and held_out is not None):
            raise InputError("mixing takes some models, and either weights or held-out text")
        if tokenizer is None:
            mixing.check_tokenizers([model.tokenizer for model in models])
        tokenizer = tokenizer_or(models[0].tokenizer, tokenizer)
        if held_out is not None:
            weights = mixing.fit_weights(tables, held_out, tokenizer, threads)
        shares = np.ones(len(models)) if weights is None else np.array(weights, float)
        if shares.shape != (len(models),) or not ((shares > 0) & (shares < math.inf)).all():
            raise InputError(f"weights takes a number above 0 for each of the {len(models)} models")
        weights = (shares / shares.sum()).tolist()
        facts = {"smoothing": "mixture", "weights": weights}
        return cls(*mixing.mix(tables, weights, threads), tokenizer, facts)

    def prune(
        self, threshold: float = 0, *, size: int | None = None, threads: int | None = None
    ) -> Self:
        """A smaller model, without the n-grams whose loss changes it least.

        threshold: drop those that each raise the perplexity by less than this share, as in 1e-7.
        size: keep at most so many n-grams, of which all unigrams are a part.
        """
        from ngramkit.lm.pruning import prune_by_entropy

        tables, words = _proper_tables(self, "pruned"), self._index.count(1)
        if not (isinstance(threshold, Real) and threshold >= 0) or (not threshold and size is None):
            raise InputError("pruning takes a threshold above 0, such as 1e-7, or a size")
        if size is not None and not (isinstance(size, Integral) and size >= words):
            raise InputError(
                f"size must be a whole number, at least that of the {words:,} unigrams"
            )
        longer = None if size is None else size - words
        facts = self._training | {"pruned_by_entropy": True}
        return type(self)(
            *prune_by_entropy(*tables, threshold, longer, threads), self._tokenizer, facts
        )

    def info(self) -> dict[str, Any]:
        """The order, the number of n-grams of each order, the tokenizer and how it was trained."""
        ngrams = [self._index.count(n) for n in range(1, self.order + 1)]
        facts = {"order": self.order, "ngrams": ngrams, "tokenizer": self._tokenizer.to_settings()}
        return facts | deepcopy(self._training)

    @property
    def vocabulary(self) -> list[str]:
        """The words that it knows, without `<s>`, `</s>` and `<unk>`."""
        return self._vocabulary.strings()[len(RESERVED) :]

    def score(self, text: Text, *, bos: bool = True, eos: bool = True) -> float:
        line: bytes | None = None
        if not isinstance(text, str):
            line = _as_line(text)
        elif self._verbatim:
            line = text.encode()
        elif not self._tokenizer.spaces_in_tokens:
            line = self._tokenizer.rewrite_one(text).encode()
        if line is not None and len(line) <= SHORT_TEXT:
            return self._short.value(bos, eos, line + LAST_LINE_END)
        return super().score(text, bos=bos, eos=eos)

    def evaluate_batches(self, parts: Iterable[Batch], threads: int | None) -> Evaluation:
        if "alpha" in self._training:
            warn(
                "stupid-backoff's scores are no probabilities, so its perplexity compares with none"
            )
        return super().evaluate_batches(parts, threads)

    def complete(
        self, context: Text = (), k: int = 5, *, prefix: str = "", end: bool = False
    ) -> list[tuple[str, float]]:
        """The `k` likeliest next words, with their probabilities. `context` is as for `prob`.

        prefix: the part of the next word that is typed already.
        end: let `</s>` be among them.
        """
        whole_number("k", k, 0)
        ids, typed = self._context_ids(context), self._tokenizer.spell(prefix).encode()
        if not self._tokenizer.joiner:
            typed = typed.replace(b" ", WORD_GAP.encode())
        if (
            self._training.get("smoothing") == "add-k"
            and len(ids) < self.order - 1
            and BOS not in ids
        ):
            warn(f"add-k ranks words only after {self.order - 1} tokens, or from <s> on")
        tokens, scores = self._next_words.best(np.array(ids, np.uint32), k, typed, end)
        probs = 10 ** (scores + self._unseen_context_weight(ids))
        return list(zip(self._vocabulary.strings(tokens), probs.tolist(), strict=True))

    def distribution(self, context: Text = ()) -> dict[str, float]:
        """The probability of each word, of `<unk>` and of `</s>`, after `context`."""
        ids = self._context_ids(context)
        scores = self._next_words.all(np.array(ids, np.uint32)) + self._unseen_context_weight(ids)
        found = dict(zip(self._vocabulary.strings(), (10**scores).tolist(), strict=True))
        del found[""], found["<s>"]
        return found

    def generate(
        self,
        prompt: str = "",
        *,
        seed: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        sentences: int = 1,
        max_tokens: int = 200,
    ) -> str:
        """The prompt, taken from a sentence's start, and what the model draws to follow it.

        temperature: probabilities are raised to the power of 1 / this; 0 always takes the best.
        top_k, top_p: draw from only the k best tokens, and of those the best that make up p.
        sentences, max_tokens: it stops at the end of so many sentences, or after so many tokens.
        """
        from ngramkit.lm.generation import COLDEST, Sampling, readable, sample

        how = Sampling(temperature, top_k, top_p)
        whole_number("sentences", sentences, 1)
        whole_number("max_tokens", max_tokens, 1)
        if not isinstance(prompt, str):
            raise TypeError(f"expected a prompt as str, not {type(prompt).__name__}")
        sentences_of = self._tokenizer.sentences
        finished = len(sentences_of(f"{prompt} Word")) > len(sentences_of(prompt)) and bool(
            self._tokenizer.joiner
        )
        start, drawn = [BOS, *([] if finished else self._context_ids(prompt))], []
        stream = sample(
            self._next_words, self._lottery(max(temperature, COLDEST)), self.order, start, how, seed
        )
        for token in islice(stream, max_tokens):
            drawn.append(token)
            if (sentences := sentences - (token == EOS)) == 0:
                break
        return readable(
            prompt, self._vocabulary.strings(np.array(drawn, np.uint32)), self._tokenizer
        )

    def to_arpa(self, path: StrPath, *, threads: int | None = None) -> None:
        """Write the model as ARPA text, compressed if the name ends in .gz, .bz2, .xz or .zst."""
        from ngramkit.lm.arpa_writer import write_arpa

        check_expressible(self._training.get("smoothing"))
        if self._training.get("smoothing") == "mle":
            warn("ARPA cannot express a probability of zero, so those are written as 1e-99")
        with replacing_compressed(path) as stream:
            write_arpa(self._index, self._vocabulary, self._tokenizer, stream, threads)

    def save(self, path: StrPath, *, threads: int | None = None) -> None:
        """Write a file for `ngramkit.load`. A name that ends in .arpa or .arpa.gz gives ARPA."""
        if is_arpa_name(path):
            self.to_arpa(path, threads=threads)
        else:
            super().save(path)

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

    @cached_property
    def _next_words(self) -> "NextWords":
        from ngramkit.lm.next_words import NextWords

        return NextWords(self._index, self._vocabulary)

    def _lottery(self, temperature: float) -> "Lottery":
        """Each thread keeps its last one, since making it takes a pass over the vocabulary."""
        kept = self._lotteries.value
        if not kept or kept[0].temperature != temperature:
            kept[:] = [self._next_words.lottery(temperature)]
        return kept[0]

    def _unseen_context_weight(self, ids: list[int]) -> float:
        if "alpha" not in self._training or not ids:
            return 0
        return math.log10(self._training["alpha"]) * (len(ids) - int(self.score_ids(ids)[1][-1]))


def _proper_tables(model: object, use: str) -> tuple[NgramIndex, Vocabulary]:
    if not isinstance(model, LanguageModel):
        if isinstance(model, ScoringModel):
            model.cannot_list()  # type: ignore[attr-defined]
        raise TypeError(f"expected a LanguageModel, not {type(model).__name__}")
    if "alpha" in model._training:
        raise InputError(f"stupid-backoff gives no probabilities, so it cannot be {use}; try katz")
    return model._index, model._vocabulary


def is_arpa_name(path: StrPath) -> bool:
    return content_suffix(path) == ".arpa"


def check_expressible(smoothing: str | None) -> None:
    if smoothing == "stupid-backoff":
        raise InputError(
            "ARPA cannot express stupid-backoff, which weighs unseen contexts too; save it as .ngk"
        )


def _as_line(tokens: Sequence[str]) -> bytes | None:
    """The tokens as pretokenized text, if that splits into the same tokens again."""
    if not isinstance(tokens, list | tuple):
        return None
    line = " ".join(tokens)
    return line.encode() if line.isprintable() and line.count(" ") < max(len(tokens), 1) else None
