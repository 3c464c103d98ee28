"""`load`: open any saved object, by what it holds and not by its name."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ngramkit.counting.counts import NgramCounts
from ngramkit.errors import FormatError, InputError
from ngramkit.lm.model import LanguageModel
from ngramkit.reading.decoding import check_encoding
from ngramkit.reading.sources import source_at
from ngramkit.storage.archive import MAGIC, read_archive
from ngramkit.storage.atomic import StrPath
from ngramkit.storage.saveable import Saveable
from ngramkit.text.tokenizer import Tokenizer, tokenizer_or

# By name, since importing scikit-learn takes a second
_KINDS = {
    LanguageModel.KIND: "ngramkit:LanguageModel",
    NgramCounts.KIND: "ngramkit:NgramCounts",
    "phrases": "ngramkit:Phrases",
    "classifier": "ngramkit:Classifier",
    "count vectorizer": "ngramkit.sklearn:CountVectorizer",
    "tf-idf vectorizer": "ngramkit.sklearn:TfidfVectorizer",
    "bm25 vectorizer": "ngramkit.sklearn:Bm25Vectorizer",
}
_KENLM_MAGIC = b"mmap lm "


def load(
    path: StrPath,
    *,
    tokenizer: Tokenizer | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Any:
    """Open what `save` wrote, an ARPA model, which may be compressed, or a KenLM probing binary.

    `tokenizer` replaces a model's own; another toolkit's file expects pretokenized text.
    It also brings back a splitter function, which no file can hold.
    `encoding` is that of an ARPA file.
    """
    tokenizer_or(Tokenizer(), tokenizer)
    magic = b""
    if Path(path).is_file():  # What is read from a pipe would be gone.
        with Path(path).open("rb") as stream:
            magic = stream.read(len(MAGIC))
    if magic == _KENLM_MAGIC:
        from ngramkit.lm.kenlm_binary import KenlmBinary

        return KenlmBinary(path, tokenizer or Tokenizer.pretokenized())
    if magic == MAGIC:
        loaded = _load_archive(path)
    else:
        from ngramkit.lm.arpa_reader import read_arpa

        try:
            check_encoding(encoding)
            loaded = read_arpa(source_at(path), encoding, threads)
        except InputError as error:
            raise FormatError(str(error)) from None
    if tokenizer is None:
        return loaded
    if callable(getattr(getattr(loaded, "tokenizer", None), "split", None)):
        if not callable(tokenizer.split) and not isinstance(loaded, LanguageModel):
            raise InputError(f"{path} needs its splitter back; pass Tokenizer(split=function)")
        if isinstance(loaded, NgramCounts):
            return replace(loaded, tokenizer=replace(loaded.tokenizer, split=tokenizer.split))
        if hasattr(loaded, "with_splitter"):
            return loaded.with_splitter(tokenizer.split)
    if not isinstance(loaded, LanguageModel):
        raise InputError(f"{path} holds {loaded.KIND}, whose tokenizer cannot be replaced")
    return loaded.with_tokenizer(tokenizer)


def _load_archive(path: StrPath) -> Saveable:
    try:
        archive = read_archive(path)
        if archive.kind not in _KINDS:
            raise FormatError(f"{path} holds {archive.kind!r}, which needs a newer ngramkit")
        kind: type[Saveable] = resolve_name(_KINDS[archive.kind])
        return kind.from_archive(archive)
    except FormatError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise FormatError(f"{path} is damaged ({error}); copy or save it again") from error
