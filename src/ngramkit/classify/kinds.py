"""The two kinds of features that a classifier sees: n-grams of words, and of characters."""

import unicodedata
from collections.abc import Callable
from functools import cache, partial

from ngramkit.features.analyzer import Analyzer, Layout
from ngramkit.features.folding import Folding
from ngramkit.features.scanning import STRIPPED, scan_characters
from ngramkit.reading.batch import Batch
from ngramkit.runtime.arrays import F64
from ngramkit.text.characters import standard_form
from ngramkit.text.scans import Scan
from ngramkit.text.tokenizer import Tokenizer

WORDS, CHARACTERS = "words", "characters"

# For one text and two classes: by unit, its n-grams and how much each favours the first class
Explainer = Callable[[Batch, int, int], list[tuple[str, list[str], F64]]]


def analyzer_for(kind: str, orders: range, tokenizer: Tokenizer) -> Analyzer:
    if kind == WORDS:
        return Analyzer.of(tokenizer, orders, markers=True)
    return Analyzer(partial(_characters, tokenizer), Layout(orders[0], orders[-1], ""), None, True)


def _characters(tokenizer: Tokenizer, batch: Batch) -> Scan:
    """What the tokenizer cleans away is gone for characters too."""
    if tokenizer.cleans and batch.token_counts is None:
        batch = tokenizer.token_lists(batch)
    return scan_characters(_folding(tokenizer.lowercase)(batch.as_texts()), STRIPPED)


@cache
def _folding(lowercase: bool) -> Folding:
    """Accents are taken apart, since that needs no look at a character's neighbours."""

    def fold(character: str) -> str:
        character = standard_form(character.lower() if lowercase else character)
        return unicodedata.normalize("NFD", character)

    return Folding(fold)
