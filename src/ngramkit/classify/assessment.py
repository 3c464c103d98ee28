"""What `evaluate` found, as figures and frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ngramkit.classify.classifier import Classifier
from ngramkit.classify.labelled import Labelled
from ngramkit.classify.splits import text_hashes
from ngramkit.runtime.arrays import F64, I64, Flags, I64x2
from ngramkit.runtime.terminal import printable

_WIDEST_MATRIX, _CONFUSIONS_LISTED = 12, 15


class Trial(NamedTuple):
    """A classifier's answers for the tested texts, fold after fold."""

    classifier: Classifier
    probabilities: F64
    predicted: NDArray[Any]


@dataclass(frozen=True, repr=False, eq=False)
class Assessment:
    """Printed, it shows all but the predictions."""

    split: str  # in words
    accuracy: float  # over all tested texts
    spread: float | None  # the standard deviation of the folds' accuracies
    macro_f1: float
    baseline: float  # the accuracy of always answering the commonest label of the training texts
    repeated: int  # tested texts that stand among their training texts too
    classes: pl.DataFrame  # label, texts, precision, recall, f1
    confusion: I64x2  # a row for each true label, and a column for each predicted one
    labels: list[Any]  # of both; a neutral band's comes last
    comparison: pl.DataFrame  # method, features, accuracy, spread, macro_f1; the best first
    predictions: pl.DataFrame  # index among the labelled texts, fold, label, predicted, probability

    @classmethod
    def of(
        cls, data: Labelled, tested: Sequence[Flags], split: str, trials: Sequence[Trial]
    ) -> "Assessment":
        folds, rows = np.nonzero(tested)
        truth, labels = data.classes[rows], data.labels.tolist()
        places = {label: place for place, label in enumerate(labels)}
        answers = [
            np.array([places.setdefault(one, len(places)) for one in trial.predicted.tolist()])
            for trial in trials
        ]
        figures = [_Figures.of(truth, own, folds, len(places)) for own in answers]
        compared = [
            (trial.classifier.method, trial.classifier.describe(), *own[:3])
            for trial, own in zip(trials, figures, strict=True)
        ]
        schema = {
            "method": str,
            "features": str,
            "accuracy": float,
            "spread": float,
            "macro_f1": float,
        }
        comparison = pl.DataFrame(compared, schema, orient="row")
        own, names = figures[0], pl.Series([*places], strict=False)
        commonest = np.bincount(data.classes[~np.all(tested, axis=0)]).argmax()
        hashes = text_hashes(data.batches, 0)
        predictions = {
            "index": rows,
            "fold": folds + 1,
            "label": names.gather(truth),
            "predicted": names.gather(answers[0]),
            "probability": trials[0].probabilities.max(axis=1),
        }
        return cls(
            split,
            *own[:3],
            baseline=float(np.mean(commonest == truth)),
            repeated=sum(int(np.isin(hashes[one], hashes[~one]).sum()) for one in tested),
            classes=pl.DataFrame({"label": names, **own.by_class}).head(len(labels)),
            confusion=own.confusion,
            labels=[*places],
            comparison=comparison.sort("accuracy", descending=True, maintain_order=True),
            predictions=pl.DataFrame(predictions).sort("index"),
        )

    def to_dict(self) -> dict[str, Any]:
        """All but the predictions, for JSON."""
        frames = {name: getattr(self, name).to_dicts() for name in ("classes", "comparison")}
        plain = vars(self) | frames | {"confusion": self.confusion.tolist()}
        return {name: value for name, value in plain.items() if name != "predictions"}

    def __repr__(self) -> str:
        from ngramkit.tables import aligned

        spread = "" if self.spread is None else f" ± {100 * self.spread:.1f}"
        lines = [
            f"tested    {len(self.predictions):,} texts; {self.split}",
            f"accuracy  {self.accuracy:.1%}{spread}",
            f"macro-F1  {self.macro_f1:.1%}",
            f"baseline  {self.baseline:.1%} (always the commonest label)",
        ]
        if self.repeated:
            lines.append(f"repeated  {self.repeated:,} of the texts were also trained on")
        frames = [self.classes, self._confusion_frame(), self.comparison]
        shown = (frame.with_columns((pl.col(pl.Float64) * 100).round(2)) for frame in frames)
        tables = ["".join(aligned([frame])) for frame in shown][: 2 + (len(self.comparison) > 1)]
        return "\n".join([*lines, "", *tables]).rstrip()

    def _confusion_frame(self) -> pl.DataFrame:
        names = [printable(str(label)) for label in self.labels]
        if len(names) <= _WIDEST_MATRIX and len(set(names)) == len(names):
            columns = {f"→ {name}": own for name, own in zip(names, self.confusion.T, strict=True)}
            return pl.DataFrame({"label": names, **columns}).head(len(self.classes))
        wrong = self.predictions.filter(pl.col("label") != pl.col("predicted"))
        pairs = wrong.group_by("label", "predicted", maintain_order=True).len("texts")
        return pairs.sort("texts", descending=True, maintain_order=True).head(_CONFUSIONS_LISTED)


class _Figures(NamedTuple):
    accuracy: float
    spread: float | None
    macro_f1: float
    confusion: I64x2
    by_class: dict[str, NDArray[Any]]

    @classmethod
    def of(cls, truth: I64, answers: I64, folds: I64, size: int) -> "_Figures":
        confusion = np.bincount(truth * size + answers, minlength=size * size).reshape(size, size)
        right, true, said = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
        by_class = {
            "texts": true,
            "precision": right / np.maximum(said, 1),
            "recall": right / np.maximum(true, 1),
            "f1": 2 * right / np.maximum(true + said, 1),
        }
        by_fold = np.bincount(folds, truth == answers) / np.bincount(folds)
        spread = float(by_fold.std(ddof=1)) if len(by_fold) > 1 else None
        macro_f1 = float(by_class["f1"][true > 0].mean())
        return cls(float(right.sum() / len(truth)), spread, macro_f1, confusion, by_class)
