"""The tokenizer's options, and the tokenizer that they ask for."""

import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramkit.cli.options import choice, switch, valued
from ngramkit.errors import InputError

if TYPE_CHECKING:
    from ngramkit.text.tokenizer import Tokenizer

# The setting of `Tokenizer`, and its option
TOKENIZING = {
    "lowercase": switch("--lowercase/--keep-case", "Fold upper case (the default), or not."),
    "punctuation": switch(
        "--punctuation/--no-punctuation",
        "Keep punctuation as tokens. By default language models do, and counts do not.",
    ),
    "symbols": switch(
        "--symbols/--no-symbols",
        "Keep special characters such as $, % and emoji. Default: as punctuation.",
    ),
    "accents": switch("--accents/--no-accents", "Keep accents (the default), or strip them."),
    "numbers": valued(
        "--numbers", None, "Default: keep. With words, 3 is three.",
        **choice("keep", "drop", "words"),
    ),
    "stop_words": valued(
        "--stop-words", "LIST",
        "Remove these: a language such as en, a file, or words with commas. Can be repeated.",
        multiple=True,
    ),
    "stem": switch("--stem/--no-stem", "Reduce words to their Snowball stems."),
    "stemmer": valued("--stemmer", None, "Stem with this.", **choice("snowball", "porter")),
    "lemmas": switch("--lemmas/--no-lemmas", "Reduce words to their dictionary forms."),
    "language": valued(
        "--language", "NAME", "Of stems, lemmas and numbers. Default: the stop words', or English."
    ),
    "unit": valued(
        "--unit", "UNIT",
        "words (the default), characters, letters (within words) or sentences.",
        **choice("words", "characters", "letters", "sentences"),
    ),
    "split_sentences": switch(
        "--sentences/--no-sentences",
        "Split texts into sentences (the default), or take each as one.",
    ),
    "split": valued(
        "--splitter", "NAME",
        "Split with a Python function such as jieba:lcut, or with a SentencePiece .model file.",
    ),
    "pretokenized": switch(
        "--pretokenized", "Split at white space only, a sentence a line, and change nothing."
    ),
}  # fmt: skip


def tokenizer_with(default: "Tokenizer", settings: dict[str, Any]) -> "Tokenizer":
    settings = settings.copy()
    if settings.pop("pretokenized", False):
        if settings.get("punctuation") is False:
            raise InputError("--pretokenized keeps every token; leave out --no-punctuation")
        default = default.pretokenized()
    elif "punctuation" in settings and default.split == "spaces":
        default = replace(default, split="words")
    if "stemmer" in settings:
        algorithm = settings.pop("stemmer")
        settings["stem"] = settings.get("stem", True) and algorithm
    if "split" in settings:
        settings["split"] = splitter(settings["split"])
        if default.split == "spaces":
            settings.setdefault("split_sentences", "lines")
    if "stop_words" in settings:
        lists = list(_stop_lists(settings["stop_words"], settings.get("split", default.split)))
        settings["stop_words"] = frozenset().union(*(one.stop_list for one in lists))
        if languages := [one.language for one in lists if one.language]:
            settings.setdefault("language", languages[0])
    return replace(default, **settings)


def _stop_lists(given: tuple[str, ...], split: Any) -> Iterator["Tokenizer"]:
    from ngramkit.text.tokenizer import Tokenizer

    for name in given:
        if Path(name).is_file() or ("," not in name and re.search(r"[./\\]", name)):
            yield Tokenizer(stop_words=Path(name), split=split)
        elif "," in name:
            yield Tokenizer(stop_words=name.split(","), split=split)
        else:
            try:
                yield Tokenizer(stop_words=name)
            except InputError:
                raise InputError(
                    f"--stop-words {name} is no file, nor a language with a stop list; "
                    f"for that one word, write '{name},'"
                ) from None


def splitter(name: str) -> Callable[[str], list[str]]:
    named = _sentencepiece(name) if name.lower().endswith(".model") else None
    if ":" in name and not named:
        sys.path.append("")  # for the user's own module
        try:
            named = pkgutil.resolve_name(name)
        except (AttributeError, ImportError, ValueError) as error:
            raise InputError(f"cannot load {name}: {error}; check that it is installed") from None
    if not callable(named):
        raise InputError(f"{name} is no function such as jieba:lcut, nor a SentencePiece model")

    @wraps(named)
    def split(sentence: str) -> list[str]:
        try:
            return named(sentence)
        except Exception as error:
            raise InputError(f"{name} failed on {sentence[:40]!r}: {error!r}") from error

    return split


def _sentencepiece(path: str) -> Callable[[str], list[str]] | None:
    try:
        from sentencepiece import SentencePieceProcessor
    except ImportError:
        raise InputError(f"{path} needs SentencePiece; run: pip install sentencepiece") from None
    with suppress(RuntimeError):
        processor = SentencePieceProcessor(model_proto=Path(path).read_bytes())
        pieces: Callable[[str], list[str]] = processor.encode_as_pieces
        return pieces
    return None
