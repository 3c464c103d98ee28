"""KenLM's Python module, on ngramkit's models: `from ngramkit import kenlm`.

For a library that imports `kenlm` itself, such as pyctcdecode, call `install()` first.
"""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from ngramkit.errors import InputError
from ngramkit.lm.scoring_model import ScoringModel
from ngramkit.loading import load
from ngramkit.text.tokenizer import Tokenizer
from ngramkit.text.vocabulary import BOS, EOS, UNK

_WORDS_REMEMBERED, _STEPS_REMEMBERED = 1 << 18, 1 << 12


def install() -> None:
    """From now on, `import kenlm` gives this module."""
    sys.modules["kenlm"] = sys.modules[__name__]


class LoadMethod(IntEnum):
    LAZY = 0
    POPULATE_OR_LAZY = 1
    POPULATE_OR_READ = 2
    READ = 3
    PARALLEL_READ = 4


class ARPALoadComplain(IntEnum):
    ALL = 0
    EXPENSIVE = 1
    NONE = 2


@dataclass
class Config:
    """Accepted, and without effect: files are mapped, and loading prints nothing."""

    load_method: LoadMethod = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: ARPALoadComplain = ARPALoadComplain.ALL


@dataclass(order=True, unsafe_hash=True, slots=True)
class State:
    """The last words, as far as they bear on the next."""

    _ids: tuple[int, ...] = ()


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


class Model:
    """An ARPA file, a probing binary or a saved model. Text is split at ASCII white space."""

    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        self.path = os.fsencode(os.path.abspath(path))  # noqa: PTH100  It takes bytes too.
        try:
            model = load(os.fsdecode(path), tokenizer=Tokenizer.pretokenized())
        except InputError as error:
            raise OSError(str(error)) from error
        if not isinstance(model, ScoringModel):
            raise OSError(f"{os.fsdecode(path)} holds no language model")
        self._model, self.order, self._ids = model, model.order, dict[str | bytes, int]()

        @lru_cache(_STEPS_REMEMBERED)  # A decoder's beams mostly end in the same words.
        def step(context: tuple[int, ...], token: int) -> tuple[float, int, tuple[int, ...]]:
            log_prob, length = model.score_next(context, token)
            kept = min(length, model.order - 1)
            return log_prob, length, (*context, token)[len(context) + 1 - kept :]

        self._step = step

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"  # noqa: PTH119

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path,)

    def __contains__(self, word: str | bytes) -> bool:
        return self._id(word) != UNK

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """The log10 probability. A written marker is a word like any other."""
        if (
            isinstance(sentence, str)
            and self._model.scores_one_quickly
            and "s>" not in sentence
            and "\0" not in sentence
        ):
            return self._model.score(sentence.replace("\n", " "), bos=bos, eos=eos)
        return float(self._scores(sentence, bos, eos)[1].sum(dtype=float))

    def perplexity(self, sentence: str | bytes) -> float:
        return float(10 ** (-self.score(sentence) / (len(_words(sentence)) + 1)))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Each word's log10 probability, matched length, and whether it is unknown."""
        ids, log_probs, matched = self._scores(sentence, bos, eos)
        return zip(log_probs.tolist(), matched.tolist(), (one == UNK for one in ids), strict=True)

    def BeginSentenceWrite(self, state: State) -> None:
        state._ids = (BOS,)[: self.order - 1]

    def NullContextWrite(self, state: State) -> None:
        state._ids = ()

    def BaseScore(self, in_state: State, word: str | bytes, out_state: State) -> float:
        log_prob, _, out_state._ids = self._step(in_state._ids, self._id(word))
        return log_prob

    def BaseFullScore(
        self, in_state: State, word: str | bytes, out_state: State
    ) -> FullScoreReturn:
        log_prob, length, out_state._ids = self._step(in_state._ids, token := self._id(word))
        return FullScoreReturn(log_prob, length, token == UNK)

    def _scores(self, sentence: str | bytes, bos: bool, eos: bool) -> tuple[list[int], Any, Any]:
        ids = [*map(self._id, _words(sentence)), *[EOS] * bool(eos)]
        log_probs, matched = self._model.score_ids([BOS] * bool(bos) + ids)
        return ids, log_probs[bool(bos) :], matched[bool(bos) :]

    def _id(self, word: str | bytes) -> int:
        if (found := self._ids.get(word)) is None:
            if len(self._ids) > _WORDS_REMEMBERED:
                self._ids.clear()
            text = word if isinstance(word, str) else word.decode(errors="replace")
            found = self._ids[word] = self._model.word_id(text)
        return found


LanguageModel = Model


def _words(sentence: str | bytes) -> list[bytes]:
    return (sentence.encode() if isinstance(sentence, str) else sentence).split()
