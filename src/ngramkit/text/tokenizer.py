"""The tokenizer: text to tokens."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import Flags
from ngramkit.runtime.threads import slices
from ngramkit.text.characters import standard_form
from ngramkit.text.cleaning import Cleaner, characters
from ngramkit.text.replacing import GAP, ONE, SENTENCE_END, SEVERAL, Replacer
from ngramkit.text.scans import Scan, given_tokens, scan_spaces, scan_words, sentences_as_tokens
from ngramkit.text.settings import Settings
from ngramkit.text.short import SHORT_TEXT, split_words
from ngramkit.text.splitters import scan_with

_SCANNER_SETTINGS = {"lowercase", "punctuation", "split_sentences", "split", "language"}
_WORDS_PER_SPELLING = 2048  # Python lowercases pure ASCII much faster, so take few at a time.


@dataclass(frozen=True, kw_only=True, repr=False)
class Tokenizer(Settings):
    """Frozen settings for splitting and cleaning text. Call it on a text for the tokens.

    >>> Tokenizer()("Don't pay EUR 3.5 mn!")
    ["don't", 'pay', 'eur', '3.5', 'mn']
    >>> Tokenizer(stop_words="english", stem=True, numbers="words")("The 3 companies were growing")
    ['three', 'compani', 'grow']

    lowercase: fold upper case.
    punctuation: keep each punctuation mark as a token.
    symbols: keep each special character, such as $, % or an emoji. By default, as `punctuation`.
    accents: False turns café into cafe.
    numbers: "keep", "drop", or "words" for 3 as three.
    stop_words: a language, True for that of `language`, a list of words, or a Path to one.
    trim: keep the stop words, and leave out the n-grams that begin or end with one.
    stem: True or "snowball", or "porter".
    lemmas: give each word's dictionary form.
    language: of stems, lemmas and number words. By default that of `stop_words`, or English.
    unit: "words", "characters" (with ␣ between words), "letters" (whose n-grams stay within
        a word) or "sentences".
    split_sentences: end sentences at their final marks and at line ends; otherwise a text is one
        sentence. No n-gram crosses the end of a sentence. "lines" gives a splitter whole lines.
    split: "words" finds Unicode words. "spaces" splits at ASCII white space alone, so punctuation
        stays where it is and only line ends end sentences. A function splits each sentence.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self._replacer  # noqa: B018  A language that a library lacks is refused at once.

    @classmethod
    def pretokenized(cls) -> "Tokenizer":
        """Split at ASCII white space, one sentence a line, and change nothing."""
        return cls(split="spaces", lowercase=False)

    def __call__(self, text: str) -> list[str]:
        if self.spaces_in_tokens:
            return self.scan(_batch_of(text)).words.strings()
        return list(filter(None, self.rewrite_one(text).replace("\n", " ").split(" ")))

    def sentences(self, text: str) -> list[list[str]]:
        """The tokens of each sentence."""
        if self.spaces_in_tokens:
            return self.scan(_batch_of(text)).sentences()
        return [line.split(" ") if line else [] for line in self.rewrite_one(text).split("\n")[:-1]]

    @cached_property
    def spaces_in_tokens(self) -> bool:
        return self.unit == "sentences" or callable(self.split)

    @property
    def cleans(self) -> bool:
        """Whether it does more to words than find them and fold their case."""
        return self._replacer is not None

    @property
    def joiner(self) -> str:
        """What stands between the tokens of an n-gram that is written out."""
        return {"words": " ", "sentences": " | "}.get(self.unit, "")

    def split_ngram(self, ngram: str, is_token: Callable[[str], object]) -> list[str]:
        """The tokens of an n-gram that a user typed, or that was written out with `joiner`."""
        if not self.joiner:
            return characters(self.spell(ngram))
        # A second cleaning could change what is clean already: "increas" stems to "increa".
        if self._replacer and all(map(is_token, tokens := ngram.split(self.joiner))):
            return tokens
        return self(ngram.replace(self.joiner, "\n") if self.unit == "sentences" else ngram)

    def forms_of(self, words: Iterable[str]) -> set[str]:
        """The words, and the tokens that they become, also at the start of a sentence."""
        written = {form for word in words for form in (word, word.capitalize())}
        if self.split != "words" or not self.cleans:
            return {*map(self.spell, written)}
        forms = self.token_lists(Batch.of_strings([*written]))
        assert forms.token_counts is not None
        return {*map(self.spell, written), *forms.only(forms.token_counts == 1).strings()}

    def trimmed(self, tokens: list[str]) -> tuple[Flags, Flags]:
        """Which tokens no n-gram may begin or end with, and which it may not hold at all."""
        stop_words, numbers = (
            np.fromiter(map(holds, tokens), bool, len(tokens))
            for holds in (self._cleaner.is_stop_word, self._cleaner.is_dropped_number)
        )
        return stop_words, numbers

    def rewrite_one(self, text: str) -> str:
        """The text as pretokenized text: spaces between tokens, a sentence a line."""
        plain = self.split == "words" and not self._replacer and isinstance(text, str)
        if plain and len(data := text.encode()) <= SHORT_TEXT:
            return self.spell(split_words(data, self.punctuation, bool(self.split_sentences)))
        return self.rewrite(_batch_of(text))

    def rewrite(self, batch: Batch) -> str:
        """`rewrite_one` for all the texts of a batch together."""
        scan = self._scan_sentences(batch)
        text = str(scan.joined(), "utf-8")
        return self.spell(text) if scan.to_respell else text

    def token_lists(self, batch: Batch) -> Batch:
        """Each text's tokens, whatever their sentences."""
        scan = self.scan(batch)
        counts = np.diff(np.insert(scan.sentence_ends, 0, 0)[np.insert(scan.text_ends, 0, 0)])
        tokens = scan.words.strings()
        return Batch.of_strings([*map(self.spell, tokens)] if scan.to_respell else tokens, counts)

    def spell(self, tokens: str) -> str:
        """Give tokens, with white space between them, their one standard form."""
        if self.lowercase:
            tokens = tokens.lower()
        return tokens if self.split == "spaces" else standard_form(tokens)

    def spell_all(self, words: Batch) -> str:
        """The words in their standard form, a line each."""
        text, offsets = words.data.data, words.offsets
        return "".join(
            self.spell(str(text[offsets[part.start] : offsets[part.stop]], "utf-8"))
            for part in slices(len(words), _WORDS_PER_SPELLING)
        )

    def scan(self, batch: Batch) -> Scan:
        if batch.token_counts is not None:
            return given_tokens(batch, self.split == "spaces")
        scan = self._scan_sentences(batch)
        return sentences_as_tokens(scan) if self.unit == "sentences" else scan

    def _scan_sentences(self, batch: Batch) -> Scan:
        if callable(self.split):
            scan = scan_with(self.split, batch, self.split_sentences)
        elif self.split == "spaces":
            scan = scan_spaces(batch, bool(self.split_sentences), self.lowercase)
        else:
            marks = self.punctuation or bool(self.symbols)
            scan = scan_words(batch, marks, bool(self.split_sentences))
        return self._replacer(scan) if self._replacer else scan

    @cached_property
    def _cleaner(self) -> Cleaner:
        return Cleaner(self)

    @cached_property
    def _replacer(self) -> Replacer | None:
        """None if the scanner's words are the tokens."""
        if self.changed().keys() <= _SCANNER_SETTINGS and not callable(self.split):
            return None
        for_words = SEVERAL if self.numbers == "words" else ONE
        by_lines = self.split == "spaces" or self.split_sentences == "lines"
        return Replacer(
            self._cleaner,
            {"characters": GAP, "letters": SENTENCE_END}.get(self.unit, for_words),
            keep_empty=by_lines and self.unit in ("words", "characters"),
        )


def _batch_of(text: str) -> Batch:
    if not isinstance(text, str):
        raise TypeError(f"expected one text as str, not {type(text).__name__}")
    return Batch.of_strings([text])


def tokenizer_or(default: Tokenizer, given: Tokenizer | None) -> Tokenizer:
    if given is not None and not isinstance(given, Tokenizer):
        raise TypeError("tokenizer must be an ngramkit.Tokenizer; for your own, pass it as split=")
    return given or default
