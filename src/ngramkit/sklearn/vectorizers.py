"""The vectorizers as users see them."""

import inspect
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text as theirs

from ngramkit.errors import InputError
from ngramkit.features.columns import Columns
from ngramkit.features.estimator import SaveableEstimator, from_json, to_json
from ngramkit.features.learning import Census, Learned, merged
from ngramkit.features.weighting import Weighting, bm25_idf, plain_idf
from ngramkit.sklearn.analysis import replaces_a_step
from ngramkit.sklearn.engine import Engine
from ngramkit.sklearn.terms import Terms
from ngramkit.storage.archive import Archive, require

_Init = TypeVar("_Init", bound=Callable[..., None])

_NORMS, _NO_IDF = {None: 0, "l1": 1, "l2": 2}, np.empty(0)


def _also_takes(parent: type) -> Callable[[_Init], _Init]:
    """Show the parent's parameters in place of `**parameters`, for `get_params` and `help`."""

    def sign(init: _Init) -> _Init:
        first, *own, _ = inspect.signature(init).parameters.values()
        inherited = inspect.signature(parent).parameters | {one.name: one for one in own}
        init.__signature__ = inspect.Signature([first, *inherited.values()])  # type: ignore[attr-defined]
        return init

    return sign


class _Vectorizer(Engine, SaveableEstimator):
    _idf: NDArray[Any] | None = None

    def with_splitter(self, split: Any) -> Self:
        """The same vectorizer, with the function that its tokenizer had before it was saved."""
        return copy(self).set_params(tokenizer=replace(self.tokenizer, split=split))  # type: ignore[no-any-return]

    def to_archive(self) -> Archive:
        self._check_fitted()
        if replaces_a_step(self):
            raise InputError("a file cannot hold a subclass's own methods; pickle it instead")
        base = next(kind for kind in type(self).__mro__ if "KIND" in vars(kind))
        parameters = {name: getattr(self, name) for name in inspect.signature(base).parameters}
        known = self._known.known
        if self.vocabulary is not None:  # It may have been an iterator.
            parameters["vocabulary"] = self.vocabulary_
        idf = {} if self._idf is None else {"idf": self._idf}
        archive = Archive(self.KIND, {"parameters": to_json(parameters)}, idf)
        if isinstance(known, Columns):
            archive = archive.holding("columns", known.to_archive())
        elif self.vocabulary is None:
            archive.settings["terms"] = to_json(known)
        if self._census:
            archive = archive.holding("census", self._census.to_archive())
        archive.settings["complete"] = bool(self._history)
        if self._history and self._history[0].columns is not known:
            columns, census = merged(self._history, self.threads)
            archive = archive.holding("all columns", columns.to_archive())
            archive = archive.holding("all census", census.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        def learned(prefix: str) -> Learned:
            columns = Columns.from_archive(archive.part(f"{prefix}columns"))
            return Learned(
                columns, Census.from_archive(archive.part(f"{prefix}census"), columns.size)
            )

        settings = archive.settings
        loaded = cls(**from_json(settings["parameters"]))
        loaded._validate_vocabulary()
        if "columns" in settings:
            own = learned("")
            loaded._terms = Terms(own.columns)
            if settings["complete"]:
                loaded._history = (learned("all ") if "all columns" in settings else own,)
        elif "terms" in settings:
            loaded.vocabulary_ = from_json(settings["terms"])
        require("columns" in settings or "terms" in settings or loaded.vocabulary, "no terms")
        if "census" in settings:
            loaded._census = Census.from_archive(archive.part("census"))
        if "idf" in archive.arrays:
            loaded._idf = archive.arrays["idf"].copy()
            require(loaded._idf.shape == (len(loaded._known),), "idf has the wrong shape")
        return loaded


class _Weighted(_Vectorizer):
    @property
    def idf_(self) -> NDArray[Any]:
        """Each column's inverse document frequency."""
        self._check_fitted()
        if self._idf is None:
            raise AttributeError("idf_ is not there with use_idf=False")
        return self._idf

    @idf_.setter
    def idf_(self, idf: Any) -> None:
        if not getattr(self, "use_idf", True):
            raise ValueError("`idf_` cannot be set when `use_idf=False`.")
        self._validate_vocabulary()
        if self._terms is not None or self._pending:
            self._check_length(idf)
        self._idf = np.ascontiguousarray(idf, self._output_type())

    def __sklearn_is_fitted__(self) -> bool:
        return self._census is not None or self._idf is not None or self._pending

    def _check_length(self, idf: Any) -> None:
        if np.shape(idf) != (size := len(self._known),):
            raise ValueError(f"idf length = {len(idf)} must be equal to vocabulary size = {size}")

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted; call fit first")
        super()._check_fitted()
        if self._idf is not None:
            self._check_length(self._idf)

    def _output_type(self) -> Any:
        return np.float32 if np.dtype(self.dtype) == np.float32 else np.float64


class CountVectorizer(_Vectorizer, theirs.CountVectorizer):  # type: ignore[misc]
    """scikit-learn's `CountVectorizer`, with `partial_fit`, `save`, and the parameter `threads`.

    >>> CountVectorizer(ngram_range=(1, 2)).fit_transform(["Up, up!", "Prices up"]).toarray()
    array([[0, 0, 2, 1],
           [1, 1, 1, 0]])
    """

    KIND: ClassVar[str] = "count vectorizer"

    @_also_takes(theirs.CountVectorizer)
    def __init__(self, *, threads: int | None = None, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.threads = threads


class TfidfVectorizer(_Weighted, theirs.TfidfVectorizer):  # type: ignore[misc]
    """scikit-learn's `TfidfVectorizer`, with `partial_fit`, `save`, and the parameter `threads`."""

    KIND: ClassVar[str] = "tf-idf vectorizer"

    @_also_takes(theirs.TfidfVectorizer)
    def __init__(self, *, threads: int | None = None, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.threads = threads

    def _start(self) -> None:
        self._check_params()
        super()._start()

    def _adopt(self, census: Census) -> None:
        super()._adopt(census)
        smooth = bool(self.smooth_idf)
        self._idf = plain_idf(census, smooth, self._output_type()) if self.use_idf else None

    def _weighting(self) -> Weighting:
        idf = _NO_IDF if self._idf is None else self._idf
        return Weighting(idf, _NORMS[self.norm], bool(self.sublinear_tf))


class Bm25Vectorizer(_Weighted, theirs.CountVectorizer):  # type: ignore[misc]
    """`CountVectorizer`'s parameters, and BM25's weights in Lucene's form.

    A count c weighs idf × c / (c + k1 × (1 - b + b × length / mean length)), with lengths in
    tokens. `documents @ vectorizer.transform_queries(queries).T` has the scores of a search.
    """

    KIND: ClassVar[str] = "bm25 vectorizer"

    @_also_takes(theirs.CountVectorizer)
    def __init__(
        self,
        *,
        dtype: Any = np.float64,
        k1: float = 1.5,
        b: float = 0.75,
        threads: int | None = None,
        **parameters: Any,
    ) -> None:
        super().__init__(dtype=dtype, **parameters)
        self.k1, self.b, self.threads = k1, b, threads

    def transform_queries(self, queries: Any) -> Any:
        """Their plain counts."""
        self._check_fitted()
        return self._matrix(self._rows(queries), weighted=False)

    def _start(self) -> None:
        numbers = isinstance(self.k1, Real) and isinstance(self.b, Real)
        if not (numbers and 0 <= self.k1 < np.inf and 0 <= self.b <= 1):
            raise InputError("k1 must be a number of 0 or more, and b one from 0 to 1")
        super()._start()

    def _adopt(self, census: Census) -> None:
        super()._adopt(census)
        self._idf = bm25_idf(census).astype(self._output_type())

    def _weighting(self) -> Weighting:
        if self._census is None:
            raise NotFittedError("BM25 needs the documents' mean length; call fit first")
        per_token = self.k1 * self.b * self._census.texts / max(self._census.tokens, 1)
        return Weighting(self.idf_, 0, False, float(self.k1 * (1 - self.b)), float(per_token))
