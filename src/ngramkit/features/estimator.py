"""Saving for scikit-learn estimators, whose parameters may be more than JSON can hold."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ngramkit.errors import InputError
from ngramkit.storage.saveable import Saveable
from ngramkit.text.tokenizer import Tokenizer


class SaveableEstimator(Saveable):
    # A pickle keeps functions, and works before `fit` too.
    __reduce__ = object.__reduce__  # type: ignore[assignment]


def to_json(value: Any, parameter: str = "") -> Any:
    """All but plain values and lists become an object with one entry, which names their type."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Tokenizer):
        return {"tokenizer": value.to_settings()}
    if isinstance(value, np.dtype | type) and parameter == "dtype":
        return {"dtype": np.dtype(value).name}
    if callable(value):
        return {"function": parameter}
    if isinstance(value, Mapping):
        return {"dict": [[to_json(key), to_json(own, key)] for key, own in value.items()]}
    if not isinstance(value, Iterable) or isinstance(value, bytes):
        raise InputError(f"a file cannot hold {value!r:.40}; use strings or numbers, or pickle")
    items = [*map(to_json, sorted(value) if isinstance(value, set) else value)]
    return {"tuple": items} if isinstance(value, tuple) else items


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(from_json, value)]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    readers: dict[str, Callable[[Any], Any]] = {
        "tokenizer": Tokenizer.from_settings,
        "dtype": lambda name: np.dtype(name).type,
        "function": _Absent,
        "dict": lambda pairs: dict(from_json(pairs)),
        "tuple": lambda items: tuple(from_json(items)),
    }
    return readers[kind](content)


@dataclass(frozen=True)
class _Absent:
    parameter: str

    def __call__(self, *_: Any) -> NoReturn:
        raise InputError(
            f"{self.parameter} was a function, which a file cannot hold; "
            f"give it again with set_params({self.parameter}=...)"
        )
