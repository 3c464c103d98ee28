"""What the vectorizers share: fitting and transforming in the engine."""

import threading
import warnings
from collections.abc import Callable, Iterator
from operator import attrgetter, is_
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn import get_config
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text as theirs
from sklearn.utils.metadata_routing import UNUSED

from ngramkit.counting.windows import ngrams
from ngramkit.errors import InputError
from ngramkit.features.analyzer import TERMS
from ngramkit.features.columns import Columns
from ngramkit.features.learning import Census, Learned, learn, merged
from ngramkit.features.matrices import sparse_matrix
from ngramkit.features.rows import Rows, counted, only_columns, reader
from ngramkit.features.weighting import Weighting
from ngramkit.reading.batch import Batch
from ngramkit.runtime.threads import map_ordered, thread_count
from ngramkit.sklearn.analysis import (
    Analysis,
    IrregularTokensError,
    is_ours,
    preparation,
    tokenizer_of,
)
from ngramkit.sklearn.limits import kept_columns
from ngramkit.sklearn.terms import Terms, has_literals, indexed

_Result = TypeVar("_Result")
_analysis_parameters = attrgetter(
    "input", "strip_accents", "lowercase", "preprocessor", "tokenizer", "stop_words",
    "token_pattern", "ngram_range", "analyzer",
)  # fmt: skip

_settling = threading.Lock()
_Base = theirs.CountVectorizer if TYPE_CHECKING else object


class Engine(_Base):  # type: ignore[misc, valid-type]
    """It stands before one of scikit-learn's vectorizers, which has the parameters' checks."""

    __metadata_request__partial_fit: ClassVar = {"raw_documents": UNUSED}

    threads: int | None
    _terms: Terms | None = None
    _census: Census | None = None  # of those terms
    _history: tuple[Learned, ...] = ()  # all that was seen, unless `fit` dropped some
    _pending = False  # whether `partial_fit` has added to the history since the terms were chosen
    _ready: tuple[tuple[Any, ...], Any, list[Analysis]] | None = None
    _reader: tuple[Analysis, Columns, Callable[[Batch], Rows]] | None = None

    def fit(self, raw_documents: Any, y: Any = None) -> Self:
        """Learn the terms of the documents, and their weights."""
        own = type(self).fit_transform is not Engine.fit_transform
        if own and not isinstance(self, theirs.TfidfVectorizer):  # Its `fit` does not call that.
            self.fit_transform(raw_documents)
        else:
            self._fit(raw_documents)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """`fit`, and the documents' matrix, in one pass over them."""
        matrix = self._matrix(self._fit(raw_documents))
        if (learned := self._known.learned) and has_literals(learned):
            matrix.sort_indices()
        return matrix

    def transform(self, raw_documents: Any) -> Any:
        """The documents' matrix."""
        self._check_fitted()
        return self._matrix(self._rows(raw_documents))

    def partial_fit(self, raw_documents: Any, y: Any = None) -> Self:
        """Add documents. The result is that of one `fit` on all so far, so columns may move."""
        if self._census and not self._history and self.vocabulary is None:
            raise InputError(
                "fit has dropped the counts of the terms beyond its limits; "
                "use partial_fit from the first documents on"
            )
        if self.vocabulary is not None and self._census and self.fixed_vocabulary_:
            self._adopt(Census.of(self._rows(raw_documents), len(self._known), self._census))
        elif self.vocabulary is not None:
            self._fit(raw_documents)
        else:
            self._start()
            self._remember(self._analysed(self._learn, raw_documents)[0])
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The terms, column by column."""
        return np.asarray(self._known.in_order(), object)

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """Each term's column."""
        if self._terms is None and not self._pending:
            raise NotFittedError("Vocabulary not fitted or provided")
        return self._known.numbers()

    @vocabulary_.setter
    def vocabulary_(self, numbers: dict[Any, int]) -> None:
        self._terms, self._pending = Terms(numbers), False

    def __sklearn_is_fitted__(self) -> bool:
        return self._terms is not None or self._pending

    def build_analyzer(self) -> Callable[[Any], list[Any]]:
        """A function from a document to its terms."""
        if not is_ours(self):
            return super().build_analyzer()  # type: ignore[no-any-return]
        tokenizer, prepare = tokenizer_of(self), preparation(self) or str

        def analyze(document: Any) -> list[str]:
            found = ngrams(prepare(self.decode(document)), self.ngram_range, tokenizer=tokenizer)
            return [*map(tokenizer.joiner.join, found)]

        return analyze

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: value for name, value in state.items() if name not in ("_ready", "_reader")}

    def _adopt(self, census: Census) -> None:
        """Subclasses take their weights from it."""
        self._census = census

    def _weighting(self) -> Weighting | None:
        return None

    def _output_type(self) -> Any:
        return self.dtype

    def _check_fitted(self) -> None:
        if not len(self._known):
            raise ValueError("Vocabulary is empty")

    @property
    def _known(self) -> Terms:
        if self._pending:
            self._settle()
        if self._terms is None:
            self._validate_vocabulary()
        if self._terms is None:
            raise NotFittedError("Vocabulary not fitted or provided")
        return self._terms

    def _settle(self) -> None:
        with _settling:
            if self._pending:
                self._history = (merged(self._history, self.threads),)
                try:
                    self._choose(self._history[0])
                except ValueError as error:
                    raise NotFittedError(f"{error} (of the documents so far)") from None

    def _start(self) -> None:
        self._validate_params()
        self._validate_ngram_range()
        thread_count(self.threads)
        if not is_ours(self):
            self._warn_for_unused_params()
        self._validate_vocabulary()
        self._ready = None

    def _fit(self, documents: Any) -> list[Rows]:
        self._start()
        if self.fixed_vocabulary_:
            names = (term for term in self.vocabulary_ if isinstance(term, str))
            if self.lowercase and not is_ours(self) and any(map(str.isupper, "".join(names))):
                warnings.warn(
                    "Upper case characters found in vocabulary while 'lowercase' is True. "
                    "These entries will not be matched with any documents",
                    stacklevel=3,
                )
            parts, self._history = self._rows(documents), ()
            self._adopt(Census.of(parts, len(self._known)))
            return parts
        learned, parts = self._analysed(self._learn, documents)
        kept = self._choose(learned)
        self._history = (learned,) if len(self._known) == learned.columns.size else ()
        width = learned.columns.size
        return parts if kept is None else only_columns(parts, kept, width, self.threads)

    def _learn(self, analysis: Analysis, batches: Iterator[Batch]) -> tuple[Learned, list[Rows]]:
        return learn(analysis.analyzer, counted, batches, self.threads)

    def _choose(self, learned: Learned) -> Any:
        """Take the terms within the limits. Return their columns, or None for all."""
        (columns, census), kept = learned, kept_columns(learned, self)
        if kept is not None:
            columns, census = columns.subset(kept, self.threads), census.only(kept)
        self._terms, self._reader = Terms(columns), None
        self._adopt(census)
        self._pending = False
        return kept

    def _remember(self, learned: Learned) -> None:
        """Parts of like size are merged, so that many small calls take near linear time."""
        history = [*self._history, learned]
        layouts = {part.columns.layout for part in history}
        if len(layouts - {TERMS}) > 1:
            raise InputError("the analyzer or ngram_range has changed; start again with a clone")
        if len(layouts) > 1:
            analyzer = Analysis(self, whole_terms=True).analyzer
            history = [
                part._replace(
                    columns=indexed(Terms(part.columns).numbers(), analyzer, self.threads)
                )
                for part in history
            ]
        while len(history) > 1 and 2 * history[-1].columns.size >= history[-2].columns.size:
            history[-2:] = [merged(history[-2:], self.threads)]
        self._history, self._pending = tuple(history), True

    def _rows(self, documents: Any) -> list[Rows]:
        def read(analysis: Analysis, batches: Iterator[Batch]) -> list[Rows]:
            columns, kept = self._known.columns(analysis.analyzer, self.threads), self._reader
            if kept is None or kept[0] is not analysis or kept[1] is not columns:
                self._reader = kept = analysis, columns, reader(columns, analysis.analyzer, counted)
            return list(map_ordered(kept[2], batches, self.threads))

        return self._analysed(read, documents)

    def _analysed(
        self, work: Callable[[Analysis, Iterator[Batch]], _Result], documents: Any
    ) -> _Result:
        parameters, ready = _analysis_parameters(self), self._ready
        listed = self.stop_words if type(self.stop_words) is list else None
        if ready is None or not all(map(is_, parameters, ready[0])) or listed != ready[1]:
            ready = parameters, listed and [*listed], [Analysis(self)]
            self._ready = None if ready[2][0].is_subclass else ready  # It may depend on anything.
        analyses = ready[2]
        documents = analyses[0].repeatable(documents)
        try:
            return work(analyses[0], analyses[0].batches(documents))
        except IrregularTokensError:
            analyses[1:] = analyses[1:] or [Analysis(self, whole_terms=True)]
            return work(analyses[1], analyses[1].batches(documents))

    def _matrix(self, parts: list[Rows], weighted: bool = True) -> Any:
        kind = csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix
        how = self._output_type(), self.binary, self._weighting() if weighted else None
        return sparse_matrix(parts, len(self._known), kind, *how, self.threads)
