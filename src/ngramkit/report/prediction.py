"""Which n works best: for predicting the labels, and for predicting the next word."""

import warnings
from dataclasses import dataclass

import numpy as np
import polars as pl

from ngramkit.classify.assessment import Assessment
from ngramkit.classify.classifier import METHODS, Classifier
from ngramkit.classify.evaluation import FOLDS, best_of
from ngramkit.classify.labelled import Labelled
from ngramkit.errors import DataWarning
from ngramkit.lm.comparison import compare
from ngramkit.report.material import NO_LABEL, OTHER_LABELS, CannotTellError, Material, Sample
from ngramkit.report.sayings import ORDERS
from ngramkit.text.tokenizer import Tokenizer

_MOST_TEXTS, _MOST_WORDS = 20_000, 300_000
_FEW_CLASSES = 8  # More make each fit slower, so their sample is smaller.
_DECIDING, _MISTAKES = 8, 10
_PERPLEXITY_ORDERS, _HELD_OUT_EVERY, _FEWEST_TEXTS = (1, 4), 5, 25
_AS_WRITTEN = Tokenizer.pretokenized()


@dataclass(frozen=True, eq=False)
class Prediction:
    accuracy: pl.DataFrame  # method, n, accuracy, spread, macro_f1; the best first
    best: Assessment
    deciding: pl.DataFrame  # label, ngram, weight: of the linear method, at the best n
    mistakes: pl.DataFrame  # text, label, predicted, probability, index, row (in a table's file)
    note: str

    @property
    def n(self) -> int:
        return int(self.accuracy["n"][0])

    @property
    def beats_baseline(self) -> bool:
        """By two standard errors, which the best of several methods seldom does by luck."""
        baseline, tested = self.best.baseline, len(self.best.predictions)
        return bool(self.best.accuracy - baseline > 2 * np.sqrt(baseline * (1 - baseline) / tested))


@dataclass(frozen=True, eq=False)
class Perplexity:
    by_order: pl.DataFrame  # order, and the figures of `LanguageModel.evaluate`
    note: str


def prediction_of(material: Material) -> Prediction:
    sample, threads, seed = _labelled_sample(material), material.threads, material.seed
    labels = np.array(material.groups, object)[material.group_of[sample.rows]].tolist()
    data = Labelled.of(material.pretokenized(sample), labels)

    def classifier(method: str, n: int) -> Classifier:
        return Classifier(
            method, n=(1, n), characters=False, tokenizer=_AS_WRITTEN, seed=seed, threads=threads
        )

    tried = [classifier(method, n) for n in ORDERS for method in METHODS]
    best = best_of(tried, data, seed, threads)
    highest_order = pl.col("features").str.extract(r"(\d+)$").cast(int).alias("n")
    accuracy = best.comparison.select("method", highest_order, "accuracy", "spread", "macro_f1")

    deciding = classifier("linear", accuracy["n"][0]).fit_labelled(data).top(5 * _DECIDING)
    deciding = deciding.filter(~pl.col("ngram").str.contains("^<s>|</s>$"))
    deciding = deciding.filter(pl.int_range(pl.len()).over("label") < _DECIDING)
    return Prediction(accuracy, best, deciding, _mistakes(material, sample, best), sample.note)


def _labelled_sample(material: Material) -> Sample:
    groups, distinct = material.groups, material.distinct
    usable = np.bincount(material.group_of[distinct], minlength=len(groups)) >= FOLDS
    usable &= [name not in (NO_LABEL, OTHER_LABELS) for name in groups]
    scale = min(_FEW_CLASSES / max(usable.sum(), 1), 1) ** 0.5
    among = distinct[usable[material.group_of[distinct]]]
    sample = material.sample(int(_MOST_TEXTS * scale), int(_MOST_WORDS * scale), among)
    usable &= np.bincount(material.group_of[sample.rows], minlength=len(groups)) >= FOLDS
    if usable.sum() < 2:
        raise CannotTellError(f"it needs two labels with {FOLDS} different texts each")
    notes = [sample.note]
    if rare := material.label_count - int(usable.sum()):
        notes.append(f"This part leaves out the smallest {rare:,} of the labels.")
    if NO_LABEL in groups:
        notes.append("Texts without a label are left out.")
    rows = sample.rows[usable[material.group_of[sample.rows]]]
    return Sample(rows, sample.most_words, " ".join(notes).strip())


def _mistakes(material: Material, sample: Sample, best: Assessment) -> pl.DataFrame:
    wrong = best.predictions.filter(pl.col("label") != pl.col("predicted"))
    wrong = wrong.sort("probability", descending=True, maintain_order=True)
    among_its_kind = pl.int_range(pl.len()).over("label", "predicted")
    wrong = wrong.filter(among_its_kind < _MISTAKES // 2).head(_MISTAKES)
    places, documents = sample.rows[wrong["index"].to_numpy()], material.documents
    cells = documents.cells() if documents and len(documents.paths) == 1 else pl.DataFrame()
    return wrong.select(
        pl.Series("text", map(material.text, places.tolist()), pl.String),
        "label",
        "predicted",
        "probability",
        index=places,
        row=cells["row"].gather(places) if cells.width else pl.lit(None, pl.UInt64),
    )


def perplexity_of(material: Material) -> Perplexity:
    sample = material.sample(_MOST_TEXTS, _MOST_WORDS)
    if len(sample.rows) < _FEWEST_TEXTS:
        raise CannotTellError(f"it needs {_FEWEST_TEXTS} different texts")
    texts = material.pretokenized(sample)
    held_out = texts[::_HELD_OUT_EVERY]
    del texts[::_HELD_OUT_EVERY]
    settings = _PERPLEXITY_ORDERS, "kneser-ney"
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # The page has the share.
        found = compare(texts, held_out, *settings, tokenizer=_AS_WRITTEN, threads=material.threads)
    return Perplexity(found.drop("smoothing"), sample.note)
