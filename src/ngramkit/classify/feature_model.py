"""The `linear` and `bayes` methods: a weight for each n-gram and class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ngramkit.classify import weights
from ngramkit.classify.incidence import Incidence
from ngramkit.classify.kinds import Explainer, analyzer_for
from ngramkit.classify.splits import ALL, Examples
from ngramkit.classify.svm import ROW, inverse_norms
from ngramkit.errors import InputError
from ngramkit.features.analyzer import Analyzer
from ngramkit.features.columns import Columns
from ngramkit.features.learning import learn
from ngramkit.features.rows import Rows, only_columns, present, reader
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import F32, F64, I64, Flags
from ngramkit.runtime.lanes import LANES
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import map_ordered, slices
from ngramkit.storage.archive import Archive, require
from ngramkit.storage.sharing import shared
from ngramkit.text.tokenizer import Tokenizer

# A kind keeps the n-grams that most texts hold: as many as the weights allow, within these bounds.
FEWEST_FEATURES, MOST_FEATURES, MOST_WEIGHTS = 1 << 16, 1 << 22, 1 << 24


@shared
@dataclass(frozen=True)
class FeatureModel:
    tokenizer: Tokenizer
    kinds: dict[str, Columns]
    table: F32  # flat: for each feature, each output's weight and then each one's square
    biases: F32  # by output: one a class, or for two classes one in all, the second's lead

    @classmethod
    def train(
        cls,
        method: str,
        orders: Mapping[str, range],
        tokenizer: Tokenizer,
        batches: Sequence[Batch],
        examples: Examples,
        seed: int,
        threads: int | None,
    ) -> tuple["FeatureModel", F64, I64]:
        """The model, and the scores and numbers of the texts that were held back for a while."""
        is_pair = method == "linear" and examples.class_count == 2
        outputs = [1] if is_pair else [*range(examples.class_count)]
        kinds, held = _features(orders, tokenizer, batches, len(outputs), threads)
        sizes, splits = [own.size for own in kinds.values()], examples.splits(len(outputs))
        fit: weights.Method = weights.linear if method == "linear" else weights.bayes
        fits = [(split, output) for split in (ALL, *splits) for output in range(len(outputs))]
        tried = np.concatenate([examples.held_back(split) for split in splits])
        table = np.zeros(sum(sizes) * 2 * len(outputs) + LANES, np.float32)
        by_feature = table[:-LANES].reshape(-1, 2, len(outputs))
        biases, scores = np.empty(len(outputs), np.float32), np.empty((len(tried), len(outputs)))

        def fit_lanes(part: slice) -> int:
            used, inside = np.zeros((2, held.texts, LANES), bool)
            for lane, (split, output) in enumerate(fits[part]):
                used[:, lane] = examples.trained_on(split)
                inside[:, lane] = used[:, lane] & (examples.classes == outputs[output])
            found, own_biases = fit(held, sizes, examples.order, used, inside, seed)
            if (final := min(part.stop, len(outputs)) - part.start) > 0:
                kept = slice(part.start, part.start + final)
                by_feature[:, :, kept] = found[:-ROW].reshape(-1, 2, LANES)[:, :, :final]
                biases[kept] = own_biases[:final]
            if part.stop > len(outputs):
                own_scores = _scores(held, tried, found, own_biases)[0]
                for lane, (split, output) in enumerate(fits[part]):
                    rows = examples.shares[tried] == split
                    scores[rows, output] = own_scores[rows, lane]
            return len(fits[part])

        with progress("training", len(fits), " fits") as advance:
            for done in map_ordered(fit_lanes, slices(len(fits), LANES), threads):
                advance(done)
        return cls(tokenizer, kinds, table, biases), _by_class(scores), tried

    def with_tokenizer(self, tokenizer: Tokenizer) -> "FeatureModel":
        return replace(self, tokenizer=tokenizer)

    def scorer(self) -> Callable[[Batch], tuple[F64, Flags]]:
        """For any thread: each text's score by class, and whether any n-gram of it is known."""
        read = self._reader()

        def score(batch: Batch) -> tuple[F64, Flags]:
            scores, known = _scores(read(batch), np.arange(len(batch)), self.table, self.biases)
            return _by_class(scores), known

        return score

    def explainer(self) -> Explainer:
        read = self._reader()

        def explain(text: Batch, first: int, second: int) -> list[tuple[str, list[str], F64]]:
            (features, starts), found, offset = read(text), [], 0
            for (kind, columns), (start, end) in zip(self.kinds.items(), starts, strict=True):
                rows = self._by_feature[features[start:end]]
                parts = _by_class(rows[:, 0] * inverse_norms(rows[:, 1].sum(axis=0)))
                names = columns.names(features[start:end] - offset)
                found.append((kind, names, parts[:, first] - parts[:, second]))
                offset += columns.size
            return found

        return explain

    def strongest(self, k: int | None) -> list[tuple[list[str], F64]]:
        """For each class, the k n-grams of the first kind that weigh most above the mean class."""
        columns = next(iter(self.kinds.values()))
        by_class = _by_class(self._by_feature[: columns.size, 0])
        by_class -= by_class.mean(axis=1, keepdims=True)
        best = [np.argsort(-own, kind="stable")[: (own > 0).sum()][:k] for own in by_class.T]
        return [(columns.names(own), by_class[own, number]) for number, own in enumerate(best)]

    @property
    def _by_feature(self) -> F32:
        return self.table[:-LANES].reshape(-1, 2, len(self.biases))

    def _reader(self) -> Callable[[Batch], Incidence]:
        readers = [reader(own, self._analyzer(kind), present) for kind, own in self.kinds.items()]
        sizes = [own.size for own in self.kinds.values()]
        return lambda batch: Incidence.of([[read(batch)] for read in readers], sizes)

    def _analyzer(self, kind: str) -> Analyzer:
        shortest, longest, *_ = self.kinds[kind].layout
        return analyzer_for(kind, range(shortest, longest + 1), self.tokenizer)

    def to_archive(self) -> Archive:
        settings = {"tokenizer": self.tokenizer.to_settings(), "kinds": [*self.kinds]}
        archive = Archive("features", settings, {"table": self.table, "biases": self.biases})
        for kind, columns in self.kinds.items():
            archive = archive.holding(kind, columns.to_archive())
        return archive

    @classmethod
    def from_archive(cls, archive: Archive, class_count: int) -> "FeatureModel":
        kinds = {
            kind: Columns.from_archive(archive.part(kind)) for kind in archive.settings["kinds"]
        }
        table, biases = (archive.array(name, np.float32) for name in ("table", "biases"))
        require(len(biases) == class_count or (len(biases), class_count) == (1, 2), "wrong biases")
        features = sum(own.size for own in kinds.values())
        require(kinds and len(table) == 2 * features * len(biases) + LANES, "weights are missing")
        return cls(Tokenizer.from_settings(archive.settings["tokenizer"]), kinds, table, biases)


def _features(
    orders: Mapping[str, range],
    tokenizer: Tokenizer,
    batches: Sequence[Batch],
    outputs: int,
    threads: int | None,
) -> tuple[dict[str, Columns], Incidence]:
    kinds, rows = dict[str, Columns](), list[list[Rows]]()
    most = min(MOST_FEATURES, max(MOST_WEIGHTS // outputs, FEWEST_FEATURES))
    for kind, own_orders in orders.items():
        analyzer = analyzer_for(kind, own_orders, tokenizer)
        (columns, census), parts = learn(analyzer, present, batches, threads)
        if columns.size > most:
            kept = np.sort(np.argsort(-census.documents, kind="stable")[:most])
            parts = only_columns(parts, kept, columns.size, threads)
            columns = columns.subset(kept, threads)
        kinds[kind] = columns
        rows.append(parts)
    if not any(own.size for own in kinds.values()):
        raise InputError("the texts hold no n-grams to learn from; check the column of the text")
    return kinds, Incidence.of(rows, [own.size for own in kinds.values()])


def _scores(held: Incidence, texts: I64, table: F32, biases: F32) -> tuple[F64, Flags]:
    sums = held.sums(texts, table, 2 * len(biases))
    parts = sums[:, :, : len(biases)] * inverse_norms(sums[:, :, len(biases) :])
    scores = np.add(parts[:, 0], biases, dtype=float)
    for kind in range(1, parts.shape[1]):
        scores += parts[:, kind]
    return scores, np.diff(held.starts).sum(axis=0)[texts] > 0


def _by_class(outputs: F64 | F32) -> F64:
    return (outputs * [-1, 1] if outputs.shape[1] == 1 else outputs).astype(float)
