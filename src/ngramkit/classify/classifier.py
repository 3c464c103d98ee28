"""The classifier as users see it."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metadata_routing import UNUSED

from ngramkit.classify.calibration import Calibration
from ngramkit.classify.class_models import ClassModels
from ngramkit.classify.feature_model import FeatureModel
from ngramkit.classify.kinds import CHARACTERS, WORDS, Explainer
from ngramkit.classify.labelled import SMALL_BATCH, Labelled, label_array
from ngramkit.classify.splits import Examples
from ngramkit.counting.windows import Orders, orders
from ngramkit.errors import InputError, whole_number
from ngramkit.features.estimator import SaveableEstimator, from_json, to_json
from ngramkit.reading.batch import Batch
from ngramkit.reading.texts import Text, Texts, batches
from ngramkit.runtime.arrays import F64, I64, Flags
from ngramkit.runtime.threads import map_ordered
from ngramkit.storage.archive import Archive, require
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or

if TYPE_CHECKING:
    import polars as pl

# Each method, and the factor from its scores to log odds that calibration starts from
METHODS = {"linear": 3.0, "bayes": 0.4, "language-model": 1.0}
WORD_ORDERS, CHARACTER_ORDERS = (1, 2), (2, 6)


class Classifier(ClassifierMixin, BaseEstimator, SaveableEstimator):  # type: ignore[misc]
    """Learns labels from raw texts. It is a scikit-learn estimator.

    >>> texts, labels = ["Profit rose", "Sales rose", "Profit fell", "Sales fell"], list("uudd")
    >>> Classifier().fit(texts, labels).predict(["Orders fell"]).tolist()
    ['d']

    method: "linear", "bayes", or "language-model", which picks the class of least perplexity.
    n: the orders of word n-grams, by default (1, 2). A language model has the highest.
    characters: those of character n-grams, by default (2, 6), or False for words alone. A language
        model is of characters unless `n` or `tokenizer` is given.
    neutral: `predict` gives `neutral_label` if the two best probabilities are closer than this,
        so 0.2 covers 40% to 60% of two classes. It needs no new `fit`.
    """

    KIND: ClassVar[str] = "classifier"
    __metadata_request__fit: ClassVar = {"texts": UNUSED, "labels": UNUSED}
    __metadata_request__predict: ClassVar = {"texts": UNUSED}
    __metadata_request__predict_proba: ClassVar = {"texts": UNUSED}
    _score: Callable[[Batch], tuple[F64, Flags]] | None = None  # kept for the next call

    def __init__(
        self,
        method: str = "linear",
        *,
        n: Orders | None = None,
        characters: Orders | bool | None = None,
        neutral: float = 0.0,
        neutral_label: Any = "neutral",
        tokenizer: Tokenizer | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.method, self.n, self.characters, self.tokenizer = method, n, characters, tokenizer
        self.neutral, self.neutral_label = neutral, neutral_label
        self.seed, self.threads = seed, threads

    def fit(self, texts: Texts, labels: Iterable[Any] | None = None) -> Self:
        """What `read` returns brings its own labels. Texts without a label are left out."""
        self.features()
        return self.fit_labelled(Labelled.of(texts, labels))

    def fit_labelled(self, data: Labelled) -> Self:
        wanted, seed, threads = self.features(), int(self.seed), self.threads
        class_count, data = np.bincount(data.classes), data.in_pieces()
        data.check_classes()
        examples = Examples.of(data.batches, data.classes, len(data.labels), seed)
        tokenizer, parts = self.tokenizer or Tokenizer(punctuation=True), data.batches
        model: FeatureModel | ClassModels
        if self.method != "language-model":
            model, scores, tried = FeatureModel.train(
                self.method, wanted, tokenizer, parts, examples, seed, threads
            )
        else:
            ((kind, own),) = wanted.items()
            if kind == CHARACTERS:
                tokenizer = replace(tokenizer, unit="characters")
            model, scores, tried = ClassModels.train(own[-1], tokenizer, parts, examples, threads)
        # A long book has more pieces than a short one, but its class is no likelier for that.
        weights = class_count / class_count.sum() * len(data.classes) / np.bincount(data.classes)
        # Shifts would let a class win that has not the least perplexity.
        truth, how = data.classes[tried], (METHODS[self.method], isinstance(model, FeatureModel))
        self._calibration = Calibration.fit(scores, truth, weights[truth], *how)
        self._model, self._score = model, None
        self.classes_, self.class_count_ = data.labels, class_count
        return self

    def features(self) -> dict[str, range]:
        """The orders of the words and of the characters that it uses. It checks the parameters."""
        if self.method not in METHODS:
            raise InputError(f"unknown method {self.method!r}; choose from {', '.join(METHODS)}")
        check_seed(self.seed)
        self._band()
        words, characters = orders(WORD_ORDERS if self.n is None else self.n), self.characters
        characters = False if characters == 0 else characters
        unit = tokenizer_or(Tokenizer(), self.tokenizer).unit
        if self.method == "language-model":
            if characters is None:
                characters = self.n is None and self.tokenizer is None
            if characters and self.n is not None:
                raise InputError("a language model is of words or of characters; pass n or those")
            if not characters and self.n is None and unit in ("characters", "letters"):
                words = orders(CHARACTER_ORDERS)
        if characters is False or (characters is None and unit != "words"):
            return {WORDS: words}
        own = orders(CHARACTER_ORDERS if characters is None or characters is True else characters)
        return (
            {CHARACTERS: own}
            if self.method == "language-model"
            else {WORDS: words, CHARACTERS: own}
        )

    def describe(self) -> str:
        """Its features in words: `words 1-2, characters 2-6`."""
        spans = {
            kind: str(own[-1])
            if len(own) == 1 or self.method == "language-model"
            else f"{own[0]}-{own[-1]}"
            for kind, own in self.features().items()
        }
        units = {WORDS: self.tokenizer.unit} if self.tokenizer else {}
        return ", ".join(f"{units.get(kind, kind)} {span}" for kind, span in spans.items())

    def predict(self, texts: Texts) -> NDArray[Any]:
        """Each text's label."""
        return self.decide(*self._probabilities(texts))

    def predict_proba(self, texts: Texts) -> F64:
        """By text and class. A text of which nothing is known gets the classes' shares."""
        return self._probabilities(texts)[0]

    def predict_stream(self, texts: Texts) -> Iterator[tuple[Batch, F64, Flags]]:
        """Some texts at a time, with their probabilities and whether anything of each is known."""
        return self.predict_batches(batches(texts, self._batch_size))

    def predict_batches(self, parts: Iterable[Batch]) -> Iterator[tuple[Batch, F64, Flags]]:
        self._score = score = self._score or self._fitted.scorer()
        shares = self.class_count_ / self.class_count_.sum()

        def predict(batch: Batch) -> tuple[Batch, F64, Flags]:
            scores, known = score(batch)
            probabilities = self._calibration.probabilities(scores)
            probabilities[~known] = shares
            return batch, probabilities, known

        return map_ordered(predict, parts, self.threads)

    def decide(self, probabilities: F64, known: Flags) -> NDArray[Any]:
        """The labels for what `predict_stream` gives."""
        best, labels = probabilities.argmax(axis=1), self.classes_
        if band := self._band():
            second, first = np.sort(probabilities, axis=1)[:, -2:].T
            best[(first - second < band) | ~known] = len(labels)
            labels = label_array([*labels.tolist(), self.neutral_label])
        return np.asarray(labels[best])

    def perplexity(self, texts: Texts) -> F64:
        """By text and class, for the method language-model. A text without tokens has NaN."""
        return self._stacked(map_ordered(self.perplexities(), batches(texts), self.threads))

    def perplexities(self) -> Callable[[Batch], F64]:
        if not isinstance(model := self._fitted, ClassModels):
            raise InputError("only the method language-model has perplexities; train with that")
        return model.perplexities()

    def explain(self, text: Text, k: int | None = 10) -> "pl.DataFrame":
        """The k n-grams that weighed most between the likeliest class and the next.

        `weight` is what an n-gram adds to the log odds for `label`, and is never negative.
        """
        import polars as pl

        if not isinstance(text, str | list | tuple):
            raise TypeError(f"expected one text as str, not {type(text).__name__}")
        _check_count(k)
        rivals, rows = self._evidence(text, self._fitted.explainer())
        rows = rows[:k]
        labels = pl.Series("label", self.classes_[rivals].tolist(), strict=False)
        schema = {"ngram": pl.String, "unit": pl.String, "weight": pl.Float64}
        frame = pl.DataFrame([(*key, abs(weight)) for key, weight in rows], schema, orient="row")
        return frame.insert_column(2, labels.gather([int(weight < 0) for _, weight in rows]))

    def reasons(self, texts: Texts, k: int = 3) -> Iterator[list[str]]:
        """For each text, the k n-grams that spoke most for its likeliest class; words first."""
        _check_count(k)
        explainer = self._fitted.explainer()
        for text in (text for batch in batches(texts) for text in batch.as_texts().strings()):
            found = [key for key, weight in self._evidence(text, explainer)[1] if weight > 0]
            yield [name for name, _ in sorted(found, key=lambda key: key[1] != WORDS)[:k]]

    def _evidence(
        self, text: Text, explainer: Explainer
    ) -> tuple[I64, list[tuple[tuple[str, str], float]]]:
        """The two likeliest classes, and each n-gram with its unit and its part in their odds."""
        ((batch, probabilities, _),) = self.predict_stream([text])
        rivals = np.argsort(-probabilities[0], kind="stable")[:2]
        weights: defaultdict[tuple[str, str], float] = defaultdict(float)
        for unit, names, parts in explainer(batch, *rivals):
            for name, part in zip(names, (parts * self._calibration.scale).tolist(), strict=True):
                weights[unicodedata.normalize("NFC", name), unit] += part
        return rivals, sorted(weights.items(), key=lambda row: -abs(row[1]))

    def top(self, k: int | None = 10) -> "pl.DataFrame":
        """For each class, the k word n-grams that speak most for it."""
        import polars as pl

        if not isinstance(model := self._fitted, FeatureModel):
            raise InputError("a language model has no weights; explain a text, or train linear")
        _check_count(k)
        names, weights = zip(*model.strongest(k), strict=True)
        labels = pl.Series(self.classes_.tolist(), strict=False)
        columns = {
            "label": labels.gather(np.repeat(np.arange(len(labels)), [*map(len, names)])),
            "ngram": pl.Series([name for own in names for name in own], dtype=pl.String),
            "weight": np.concatenate(weights),
        }
        return pl.DataFrame(columns)

    def with_splitter(self, split: Any) -> Self:
        """The same classifier, with the function that its tokenizer had before it was saved."""
        other, model = copy(self), self._fitted
        other.tokenizer = self.tokenizer and replace(self.tokenizer, split=split)
        other._model = model.with_tokenizer(replace(model.tokenizer, split=split))
        return other

    def to_archive(self) -> Archive:
        model = self._fitted
        settings = {
            "parameters": to_json(self.get_params() | {"threads": None}),
            "classes": self.classes_.tolist(),
            "scale": self._calibration.scale,
        }
        arrays = {"shifts": self._calibration.shifts, "class_count": self.class_count_}
        name = "features" if isinstance(model, FeatureModel) else "models"
        return Archive(self.KIND, settings, arrays).holding(name, model.to_archive())

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        settings, shifts = archive.settings, archive.array("shifts", np.float64)
        loaded = cls(**from_json(settings["parameters"]))
        loaded.classes_ = label_array(settings["classes"])
        loaded.class_count_ = archive.array("class_count", np.int64)
        size = len(loaded.classes_)
        require(len(shifts) == len(loaded.class_count_) == size > 1, "classes are missing")
        loaded._calibration = Calibration(float(settings["scale"]), shifts)
        if "features" in settings:
            loaded._model = FeatureModel.from_archive(archive.part("features"), size)
        else:
            loaded._model = ClassModels.from_archive(archive.part("models"), size)
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_score"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    @property
    def _fitted(self) -> FeatureModel | ClassModels:
        if not hasattr(self, "_model"):
            raise NotFittedError("this Classifier is not fitted; call fit first")
        return self._model

    @property
    def _batch_size(self) -> int:
        words_only = isinstance(model := self._fitted, FeatureModel) and len(model.kinds) == 1
        return 4 * SMALL_BATCH if words_only else SMALL_BATCH

    def _band(self) -> float:
        if not isinstance(self.neutral, Real) or not 0 <= self.neutral < 1:
            raise InputError(
                f"neutral is a width from 0 to below 1, such as 0.2, not {self.neutral!r}"
            )
        return float(self.neutral)

    def _probabilities(self, texts: Texts) -> tuple[F64, Flags]:
        parts = [found[1:] for found in self.predict_stream(texts)]
        known = np.concatenate([np.empty(0, bool), *(own for _, own in parts)])
        return self._stacked(own for own, _ in parts), known

    def _stacked(self, parts: Iterable[F64]) -> F64:
        return np.concatenate([np.empty((0, len(self.classes_))), *parts])


def check_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or not 0 <= seed < 1 << 32:
        raise InputError(f"seed must be a whole number from 0 to 2**32 - 1, not {seed!r}")


def _check_count(k: int | None) -> None:
    if k is not None:
        whole_number("k", k, 0)
