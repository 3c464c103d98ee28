"""The options of training, and their checks."""

import inspect
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from ngramkit.counting.index import MAX_ORDER
from ngramkit.errors import InputError, whole_number
from ngramkit.lm.smoothers import SMOOTHERS

_ALIASES = {"laplace": "add-k", "lidstone": "add-k", "jelinek-mercer": "interpolated"}
_UPPER_BOUNDS = {"k": math.inf, "discount": 1, "alpha": 1}


@dataclass(frozen=True)
class Recipe:
    order: int = 5
    smoothing: str = "kneser-ney"
    options: Mapping[str, Any] = field(default_factory=dict)  # the smoother's
    prune: Sequence[int] = ()  # a count for each order
    min_count: int = 1
    max_words: int | None = None
    vocabulary: Collection[str] | None = None
    quiet: bool = False  # about discounts that cannot be estimated
    # For lmplz's flags
    only_words: Collection[str] | None = None  # N-grams with others are pruned.
    least_vocabulary: int = 0  # as the uniform distribution counts it
    interpolate_unigrams: bool = True
    skip_symbols: bool = False  # Take <s>, </s> and <unk> in the text for white space.

    def __post_init__(self) -> None:
        if not isinstance(self.order, Integral) or not 1 <= self.order <= MAX_ORDER:
            raise InputError(
                f"the order must be a whole number from 1 to {MAX_ORDER}, not {self.order!r}"
            )
        whole_number("min_count", self.min_count, 1)
        if self.max_words is not None:
            whole_number("max_words", self.max_words, 1)
        if self.vocabulary is not None and (self.min_count > 1 or self.max_words):
            raise InputError("a fixed vocabulary excludes min_count and max_words; pass one")
        object.__setattr__(self, "smoothing", smoothing_name(self.smoothing))
        object.__setattr__(self, "prune", _thresholds(self.prune, self.order))
        object.__setattr__(self, "options", dict(self._checked_options()))

    @property
    def changes_tokens(self) -> bool:
        limited = self.min_count > 1 or self.max_words is not None or self.vocabulary is not None
        return limited or self.skip_symbols

    @property
    def prunes(self) -> bool:
        return any(self.prune) or self.only_words is not None

    def _checked_options(self) -> list[tuple[str, Any]]:
        checked = []
        for name, value in self.options.items():
            if name not in inspect.signature(SMOOTHERS[self.smoothing]).parameters:
                owners = (
                    s for s, f in SMOOTHERS.items() if name in inspect.signature(f).parameters
                )
                raise InputError(
                    f"{name} is for the smoothing {next(owners)}, not {self.smoothing}"
                )
            if most := _UPPER_BOUNDS.get(name):
                if not (isinstance(value, Real) and 0 < float(value) < most):
                    below = "" if most == math.inf else f" and below {most}"
                    raise InputError(f"{name} must be above 0{below}, not {value!r}")
                value = float(value)
            checked.append((name, _lambdas(value, self.order) if name == "lambdas" else value))
        return checked


def smoothing_name(name: str) -> str:
    plain = str(name).strip().lower().replace("_", "-")
    if (plain := _ALIASES.get(plain, plain)) not in SMOOTHERS:
        raise InputError(f"unknown smoothing {name!r}; choose from {', '.join(SMOOTHERS)}")
    return plain


def _lambdas(given: Any, order: int) -> list[float]:
    weights = np.atleast_1d(np.asarray(given, float)).tolist()
    if len(weights) == order:
        weights.append(round(1 - sum(weights), 12))
    if len(weights) != order + 1 or not math.isclose(sum(weights), 1, abs_tol=1e-6):
        raise InputError(
            f"lambdas takes {order + 1} weights that sum to 1: from order {order} down to 1, "
            "and then the uniform distribution"
        )
    if min(weights) < 0 or not weights[-1] > 0:
        raise InputError("no weight may be negative, and the uniform one must be above 0")
    return [*weights]


def _thresholds(prune: int | Sequence[int], order: int) -> list[int]:
    given = list(prune) if isinstance(prune, Sequence | np.ndarray) else [prune]
    if not all(isinstance(count, Integral) and count >= 0 for count in given):
        raise InputError(f"prune takes counts of 0 or more, such as (0, 0, 1), not {prune!r}")
    if len(given) > order:
        raise InputError(f"prune has {len(given)} counts for {order} orders; give one an order")
    if any(lower > higher for lower, higher in pairwise(given)):
        raise InputError(
            "the prune counts must not fall as the order rises, since an n-gram needs its parts"
        )
    given = given or [0]
    return [int(count) for count in given + given[-1:] * (order - len(given))]
