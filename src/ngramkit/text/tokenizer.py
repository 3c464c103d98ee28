"""The tokenizer: its settings, and text to tokens."""

import re
import unicodedata
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from ngramkit.errors import InputError
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import U32
from ngramkit.text.characters import INVISIBLE, character_kinds
from ngramkit.text.scanner import join_spans, list_spans, mark_spaces, mark_words
from ngramkit.text.sentences import listed_words
from ngramkit.text.short import SHORT_TEXT, split_words
from ngramkit.text.vocabulary import Words
from ngramkit.text.workspace import Workspace, workspace

_INVISIBLE = re.compile(f"[{INVISIBLE}]")


@dataclass(frozen=True)
class Scan:
    """A batch's tokens, as spelled in it. Valid until the thread scans its next batch."""

    words: Words
    sentence_ends: U32  # in tokens
    text_ends: U32  # in sentences
    space: Workspace
    to_respell: bool = False  # whether `Tokenizer.spell` may change the words


@dataclass(frozen=True, kw_only=True)
class Tokenizer:
    """Settings for splitting text. Call it on a text for the tokens.

    >>> Tokenizer()("Don't pay EUR 3.5 mn!")
    ["don't", 'pay', 'eur', '3.5', 'mn']

    lowercase: fold upper case.
    punctuation: keep each punctuation mark, symbol or emoji as a token.
    split_sentences: end sentences at their final marks and at line ends; otherwise a text is one
        sentence. No n-gram crosses the end of a sentence.
    split: "words" finds Unicode words. "spaces" splits at ASCII white space alone, so punctuation
        stays where it is and only line ends end sentences.
    """

    lowercase: bool = True
    punctuation: bool = False
    split_sentences: bool = True
    split: Literal["words", "spaces"] = "words"

    def __post_init__(self) -> None:
        if self.split not in ("words", "spaces"):
            raise InputError(f"split must be 'words' or 'spaces', not {self.split!r}")
        for field in fields(self):
            if field.type is bool and not isinstance(getattr(self, field.name), bool):
                raise InputError(f"{field.name} must be True or False")
        if self.split == "spaces":
            object.__setattr__(self, "punctuation", True)

    @classmethod
    def pretokenized(cls) -> "Tokenizer":
        """Split at ASCII white space, one sentence a line, and change nothing."""
        return cls(split="spaces", lowercase=False)

    def __call__(self, text: str) -> list[str]:
        return list(filter(None, self.rewrite_one(text).replace("\n", " ").split(" ")))

    def sentences(self, text: str) -> list[list[str]]:
        """The tokens of each sentence."""
        return [line.split(" ") if line else [] for line in self.rewrite_one(text).split("\n")[:-1]]

    def rewrite_one(self, text: str) -> str:
        """The text as pretokenized text: spaces between tokens, a sentence a line."""
        if not isinstance(text, str):
            raise TypeError(f"expected one text as str, not {type(text).__name__}")
        if self.split == "words" and len(data := text.encode()) <= SHORT_TEXT:
            return self.spell(split_words(data, self.punctuation, self.split_sentences))
        return self.rewrite(Batch.of_strings([text]))

    def rewrite(self, batch: Batch) -> str:
        """`rewrite_one` for all the texts of a batch together."""
        scan = self.scan(batch)
        size = join_spans(*scan.words, scan.sentence_ends, scan.space.joined)
        return self.spell(str(scan.space.joined.data[:size], "utf-8"))

    def spell(self, tokens: str) -> str:
        """Give tokens, with white space between them, their one standard form."""
        if self.lowercase:
            tokens = tokens.lower()
        if self.split == "spaces" or tokens.isascii():
            return tokens
        tokens = _INVISIBLE.sub("", tokens).replace("’", "'").replace("ʼ", "'")
        return unicodedata.normalize("NFC", tokens)

    def scan(self, batch: Batch) -> Scan:
        size = batch.size
        space = workspace(size)
        at_spaces = self.split == "spaces"
        if batch.token_counts is not None:
            return _given_tokens(batch, at_spaces, space)
        if at_spaces:
            mark_spaces(batch.data, size, True, space.planes)
        else:
            settings = self.punctuation, self.split_sentences
            mark_words(batch.data, size, character_kinds(), listed_words(), *settings, space.planes)
        listed = finish_scan(batch, self.split_sentences, at_spaces, space)
        return Scan(*listed, space, self.lowercase or not at_spaces)


def finish_scan(
    batch: Batch, split_sentences: bool, keep_empty: bool, space: Workspace
) -> tuple[Words, U32, U32]:
    """The tokens, `sentence_ends` and `text_ends` that are marked in the workspace's planes."""
    spans = space.spans
    tokens, sentences = list_spans(space.planes, batch.offsets, split_sentences, keep_empty, spans)
    words = Words(batch.data, spans.starts[:tokens], spans.ends[:tokens])
    return words, spans.sentence_ends[:sentences], spans.text_ends[: len(batch)]


def _given_tokens(batch: Batch, keep_empty: bool, space: Workspace) -> Scan:
    """Each token list is a sentence. Empty strings are not tokens."""
    assert batch.token_counts is not None
    text, starts, ends = Words.of(batch)
    real = ends > starts
    list_ends = np.concatenate(([0], np.cumsum(real)))[np.cumsum(batch.token_counts)]
    kept = (np.diff(list_ends, prepend=0) > 0) | keep_empty
    words = Words(text, starts[real], ends[real])
    return Scan(words, list_ends[kept].astype(np.uint32), np.cumsum(kept, dtype=np.uint32), space)


def tokenizer_or(default: Tokenizer, given: Tokenizer | None) -> Tokenizer:
    if given is not None and not isinstance(given, Tokenizer):
        raise TypeError("tokenizer must be an ngramkit.Tokenizer; for your own, pass token lists")
    return given or default
