"""A tokenizer's settings: what they mean, their checks, and how they are saved."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import regex

from ngramkit.errors import InputError, warn
from ngramkit.reading.lines import read_text
from ngramkit.reading.sources import source_at
from ngramkit.text.characters import standard_form
from ngramkit.text.languages import language_code, stop_list
from ngramkit.text.splitters import Splitter, SplitterName, splitter_named

_CHOICES: dict[str, tuple[Any, ...]] = {
    "symbols": (None, True, False),
    "split_sentences": (True, False, "lines"),
    "numbers": ("keep", "drop", "words"),
    "stem": (False, True, "snowball", "porter"),
    "unit": ("words", "characters", "letters", "sentences"),
}
_ONE_TOKEN = regex.compile(r"\w+(?:(?:'|(?<=\d)[.,](?=\d))\w+)*|\X")
_ALWAYS_SAVED = ("lowercase", "punctuation", "split_sentences", "split")


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    lowercase: bool = True
    punctuation: bool = False
    split_sentences: bool | Literal["lines"] = True
    split: Literal["words", "spaces"] | Splitter = "words"
    symbols: bool | None = None
    accents: bool = True
    numbers: Literal["keep", "drop", "words"] = "keep"
    stop_words: bool | str | os.PathLike[str] | Iterable[str] | None = None
    trim: bool = False
    stem: bool | Literal["snowball", "porter"] = False
    lemmas: bool = False
    language: str | None = None
    unit: Literal["words", "characters", "letters", "sentences"] = "words"

    def __post_init__(self) -> None:
        self._check()
        language = self.language and language_code(self.language)
        if isinstance(self.stop_words, str):
            language = language or _language_of_list(self.stop_words)
        # The words themselves are kept, so that a saved object outlives changes to the lists.
        words = self._stop_words(language or "en")
        settled = {
            "stop_words": words if words or self.trim else None,
            "language": None if language == "en" else language,
            "stem": "snowball" if self.stem is True else self.stem,
            "punctuation": self.punctuation or self.split == "spaces",
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    def _stop_words(self, language: str) -> frozenset[str]:
        given = self.stop_words
        if isinstance(given, str):
            given = stop_list(_language_of_list(given))
        elif given is True or (given is None and self.trim):
            given = stop_list(language)
        elif isinstance(given, os.PathLike):
            text = read_text(source_at(given), None)
            given = re.findall(r'[^\s,;"]+', re.sub(r"(?m)^#\s.*", "", text))
        words = [] if given is None or given is False else [*given]
        if not all(isinstance(word, str) for word in words):
            raise InputError("stop_words takes a language, a Path or a list of strings")
        words = [standard_form(word.strip().lower()) for word in words if word.strip()]
        if self.split == "words" and not isinstance(given, frozenset):  # as those of a language are
            words = [word.rstrip(".") or word for word in words]
            if apart := [word for word in words if not _ONE_TOKEN.fullmatch(word)]:
                warn(f"stop words such as {apart[0]!r} are several tokens, so they remove nothing")
        return frozenset(words)

    def _check(self) -> None:
        if self.split not in ("words", "spaces") and not callable(self.split):
            raise InputError(f"split must be 'words', 'spaces' or a function, not {self.split!r}")
        for field in fields(self):
            value = getattr(self, field.name)
            choices = _CHOICES.get(field.name, (True, False) if field.type is bool else None)
            if choices and not any(type(value) is type(c) and value == c for c in choices):
                listed = ", ".join(map(repr, choices[:-1]))
                raise InputError(f"{field.name} must be {listed} or {choices[-1]!r}, not {value!r}")
        if self.split_sentences == "lines" and not callable(self.split):
            raise InputError(
                "split_sentences='lines' is for a splitter function; pass it as split="
            )
        if self.trim and self.unit != "words":
            raise InputError(f"n-grams of {self.unit} cannot be trimmed; remove the stop words")

    @property
    def stop_list(self) -> frozenset[str]:
        """The stop words, in lower case."""
        return self.stop_words if isinstance(self.stop_words, frozenset) else frozenset()

    def changed(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.changed().items()}
        if self.stop_words is not None:
            shown["stop_words"] = f"<{len(self.stop_list):,} words>"
        return f"{type(self).__name__}({', '.join(map('='.join, shown.items()))})"

    def to_settings(self) -> dict[str, Any]:
        """For JSON."""
        settings = {name: getattr(self, name) for name in _ALWAYS_SAVED} | self.changed()
        if self.stop_words is not None:
            settings["stop_words"] = sorted(self.stop_list)
        if callable(self.split):
            settings["split"] = SplitterName.of(self.split)
        return settings

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        named: dict[str, Any] = {"split": "words", **settings}
        if isinstance(named.get("stop_words"), list):
            named["stop_words"] = frozenset(named["stop_words"])
        return cls(**{**named, "split": splitter_named(named["split"])})

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_settings, (self.to_settings(),)


def _language_of_list(name: str) -> str:
    try:
        return language_code(name)
    except InputError as error:
        raise InputError(f"{error}; for a file, pass Path({name!r})") from None
