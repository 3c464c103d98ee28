"""Tell a `Total:` row from a text that begins with that word."""

import polars as pl
import regex

from ngramkit.reading.tables.numbers import NOTHING, NUMBER
from ngramkit.reading.tables.profiles import profiles_of
from ngramkit.reading.tables.table import Row

_WORDS = (
    r"(grand |sub[- ]?)?(total(s|e|es|t)?|totaal|gesamt(summe|ergebnis)?|summe?|razem|toplam"
    r"|итого|всего|合计|总计|合計|総計|합계)( g[eé]n[eé]ral| geral)?"
)
_MARKER = rf"(?i)^\s*{_WORDS}\s*([:：].{{0,60}})?$"
_MOST_WITNESSES = 3


class Totals:
    """A total has a marker, and lacks what describes the other rows, such as their campaign."""

    def __init__(self, sample: list[Row], text: int, label: int | None) -> None:
        width = len(sample[0]) if sample else text + 1
        marked = regex.compile(_MARKER).match
        profiles = profiles_of([r for r in sample if not marked(r[text]) and r[text]], width)
        others = [(at, profile) for at, profile in enumerate(profiles) if at != text]
        describing = [
            (len(profile.values) == 1, at)
            for at, profile in others
            if profile.filled > 0.9 and (profile.kind != "number" or at == label)
        ]
        self._witnesses = [at for _, at in sorted(describing)[:_MOST_WITNESSES]]
        self._measures = sum(profile.kind == "number" and at != label for at, profile in others)
        self._text = text
        self._first = next((at for at, profile in enumerate(profiles) if profile.values), text)

    @property
    def columns(self) -> list[int]:
        return [self._first, self._text, *self._witnesses]

    def suspect(self) -> pl.Expr:
        """A quick test that few rows pass."""
        marked = (pl.col(str(at)).str.contains(_MARKER) for at in {self._first, self._text})
        return pl.any_horizontal(marked).fill_null(False)

    def confirmed(self) -> pl.Expr:
        text = _cell(self._text)
        has_colon = text.str.contains("[:：]")
        signs = [_cell(at).str.contains(NOTHING) for at in self._witnesses]
        signs.append(text.str.contains(r"[:：]\s*[\d.,]+( rows)?$"))
        if self._measures > (1 if self._witnesses else 0):
            signs.append(has_colon)
        if self._measures and not self._witnesses:  # A search for "total" is in lower case.
            signs.append(text != text.str.to_lowercase())
            signs.append(text.str.contains(r"^[^\p{Latin}\p{Cyrillic}]"))
        beside = text.str.contains(NOTHING) | text.str.contains(NUMBER)
        return self.suspect() & (beside | (text.str.contains(_MARKER) & pl.any_horizontal(signs)))


def _cell(at: int) -> pl.Expr:
    return pl.col(str(at)).fill_null("").str.strip_chars()
