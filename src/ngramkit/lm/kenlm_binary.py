"""A model that is one of KenLM's probing binaries."""

from pathlib import Path
from typing import Any, NoReturn

from ngramkit.errors import InputError
from ngramkit.lm.probing import ProbingTables
from ngramkit.lm.scoring_model import ScoringModel
from ngramkit.storage.atomic import StrPath
from ngramkit.text.tokenizer import Tokenizer


class KenlmBinary(ScoringModel):
    """It scores text like any model, but cannot list its n-grams. A pickle holds only its path."""

    def __init__(self, path: StrPath, tokenizer: Tokenizer) -> None:
        self._path, self._tables = Path(path).absolute(), ProbingTables(path)
        super().__init__(self._tables, self._tables, tokenizer)

    def __reduce__(self) -> tuple[Any, ...]:
        return KenlmBinary, (self._path, self._tokenizer)

    def info(self) -> dict[str, Any]:
        tokenizer = self._tokenizer.to_settings()
        return {"order": self.order, "ngrams": list(self._tables.counts), "tokenizer": tokenizer}

    def cannot_list(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            f"{self._path.name} is a KenLM binary, which can score text but not list its n-grams; "
            "use the ARPA file that it was built from"
        )

    complete = distribution = generate = prune = save = to_arpa = cannot_list
    vocabulary = property(cannot_list)
