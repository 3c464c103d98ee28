"""`evaluate`: how well a classifier labels texts that it was not trained on."""

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

from ngramkit.classify.assessment import Assessment, Trial
from ngramkit.classify.classifier import METHODS, Classifier
from ngramkit.classify.labelled import Labelled
from ngramkit.errors import InputError, whole_number
from ngramkit.reading.texts import Texts
from ngramkit.runtime.arrays import Flags
from ngramkit.runtime.forking import require_polars
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import map_ordered, thread_count
from ngramkit.text.tokenizer import Tokenizer

FOLDS, _LONGEST_COMPARED, _CLASSES_NAMED = 5, 3, 3
_SMALL = 1 << 23  # bytes of text, up to which each thread takes a fold of its own


class _Plan(NamedTuple):
    data: Labelled
    tested: list[Flags]  # by fold and text
    description: str


def evaluate(
    texts: Texts,
    labels: Iterable[Any] | Classifier | None = None,
    classifier: Classifier | None = None,
    *,
    folds: int | None = None,
    held_out: float | None = None,
    test: Any = None,
    seed: int = 0,
    compare: bool = True,
    tokenizer: Tokenizer | None = None,
    threads: int | None = None,
) -> Assessment:
    """Train copies of a classifier on some of the texts, and test them on the others.

    folds: of stratified cross-validation, by default 5.
    held_out: test once instead, on this share of each class.
    test: or on these: a pair of texts and labels, or what `read` returns.
    compare: also try each method with each n, on the same folds.
    """
    require_polars("evaluating")
    if sum(one is not None for one in (folds, held_out, test)) > 1:
        raise InputError("folds, held_out and test exclude each other; pass one")
    if isinstance(labels, Classifier) and classifier is None:
        labels, classifier = None, labels
    if classifier is not None and not isinstance(classifier, Classifier):
        raise TypeError(f"expected an ngramkit.Classifier, not {type(classifier).__name__}")
    chosen = clone(classifier or Classifier(seed=seed))
    chosen.set_params(tokenizer=tokenizer or chosen.tokenizer)
    clone(chosen).set_params(seed=seed).features()
    data = Labelled.of(texts, labels)
    data.in_pieces().check_classes()
    plan = _split(data, folds, held_out, seed) if test is None else _given(data, test)
    candidates = [chosen, *(_rivals(chosen) if compare else ())]
    trials = _trials(candidates, plan, threads or chosen.threads)
    return Assessment.of(plan.data, plan.tested, plan.description, [*trials])


def best_of(
    candidates: list[Classifier], data: Labelled, seed: int, threads: int | None
) -> Assessment:
    """Cross-validate them all, and assess the most accurate in full; of equals, the first."""
    plan = _split(data, None, None, seed)
    truth = data.labels[data.classes[np.nonzero(plan.tested)[1]]]
    trials = sorted(_trials(candidates, plan, threads), key=lambda t: (t.predicted != truth).sum())
    return Assessment.of(data, plan.tested, plan.description, trials)


def _split(data: Labelled, folds: int | None, share: float | None, seed: int) -> _Plan:
    sizes = np.bincount(data.classes)
    if share is None:
        folds = FOLDS if folds is None else folds
        whole_number("folds", folds, 2)
        remedy = (
            "" if sizes.min() < 2 else f"use {sizes.min()} folds (--folds; in Python, folds=), or "
        )
        _check_sizes(data, sizes < folds, f"{folds} folds", remedy)
        splitter, name = StratifiedKFold(folds, shuffle=True, random_state=seed), f"{folds} folds"
    else:
        if not isinstance(share, Real) or not 0 < share < 1:
            raise InputError(f"held_out is a share between 0 and 1, such as 0.2, not {share!r}")
        name = f"{100 * share:g}% held out"
        _check_sizes(data, sizes * round(min(share, 1 - share), 9) < 1 - 1e-6, name, "")
        splitter = StratifiedShuffleSplit(1, test_size=float(share), random_state=seed)
    everyone = np.arange(len(data.classes))
    tested = [np.isin(everyone, own) for _, own in splitter.split(everyone, data.classes)]
    return _Plan(data, tested, f"{name}, seed {seed}")


def _check_sizes(data: Labelled, too_small: Flags, split: str, remedy: str) -> None:
    if not too_small.any():
        return
    sizes = np.bincount(data.classes)[too_small].tolist()
    named = [f"{a!r} has {b}" for a, b in zip(data.labels[too_small].tolist(), sizes, strict=True)]
    if len(named) > _CLASSES_NAMED:
        named[_CLASSES_NAMED:] = [f"{len(named) - _CLASSES_NAMED:,} more classes are as small"]
    raise InputError(
        f"a class has too few texts for {split}: {', '.join(named)}; "
        f"{remedy}add texts to it, merge it with another or leave it out"
    )


def _given(data: Labelled, test: Any) -> _Plan:
    other = Labelled.of(*(test if isinstance(test, tuple | list) else (test, None)))
    if not len(other.classes):
        raise InputError("there are no labelled texts to test on; check the input")
    places = {label: place for place, label in enumerate(data.labels.tolist())}
    if unseen := [label for label in other.labels.tolist() if label not in places]:
        raise InputError(f"the test texts have the label {unseen[0]!r}, and no training text has")
    moved = np.array([places[label] for label in other.labels.tolist()])[other.classes]
    both = Labelled(data.batches + other.batches, data.labels, np.append(data.classes, moved))
    return _Plan(both, [np.arange(len(both.classes)) >= len(data.classes)], "a test set")


def _rivals(chosen: Classifier) -> Iterator[Classifier]:
    for method in METHODS:
        usual = clone(chosen).set_params(method=method, neutral=0.0)
        for n in *((1, n) for n in range(1, _LONGEST_COMPARED + 1)), None:
            rival = clone(usual).set_params(n=n, characters=n is None)
            if (rival.method, rival.describe(), 0) != (
                chosen.method,
                chosen.describe(),
                chosen.neutral,
            ):
                yield rival


def _trials(candidates: list[Classifier], plan: _Plan, threads: int | None) -> Iterator[Trial]:
    data, threads = plan.data, thread_count(threads)
    apart = sum(batch.size for batch in data.batches) < _SMALL and len(plan.tested) > 1

    def attempt(task: tuple[Classifier, Flags]) -> tuple[Any, Any]:
        candidate, tested = task
        model = clone(candidate).set_params(threads=1 if apart else threads)
        found = model.fit_labelled(data.only(~tested)).predict_batches(data.only(tested).batches)
        probabilities, known = map(np.concatenate, zip(*(one[1:] for one in found), strict=True))
        return probabilities, model.decide(probabilities, known)

    tasks = [(candidate, tested) for candidate in candidates for tested in plan.tested]
    with progress("evaluating", len(tasks), " fits") as advance:
        results = map_ordered(attempt, tasks, threads if apart else 1)
        for candidate in candidates:
            by_fold = [next(results) for _ in plan.tested]
            advance(len(by_fold))
            yield Trial(candidate, *map(np.concatenate, zip(*by_fold, strict=True)))
        next(results, None)  # Its threads end with it.
