"""Which rows below the header are no texts, and why."""

import polars as pl
import regex

from ngramkit.reading.tables.numbers import NOTHING, NUMBER
from ngramkit.reading.tables.profiles import profiles_of
from ngramkit.reading.tables.table import Table

_TOTAL = (
    r"(grand |sub[- ]?)?(total(s|e|es|t)?|totaal|gesamt(summe|ergebnis)?|summe?|razem|toplam"
    r"|итого|всего|合计|总计|合計|総計|합계)( g[eé]n[eé]ral| geral)?"
)
_MARKER = rf"(?i)^\s*{_TOTAL}(\s*([:：]|[-–—] ).{{0,60}}| .{{0,30}}:)?\s*$"
_MOST_WITNESSES = 3


class RowFilter:
    """It takes frames with the columns `row` and `text` added.

    A total has a marker, and lacks a witness: a cell such as the other rows' campaign.
    """

    def __init__(self, table: Table, text: int, label: int | None) -> None:
        marked = regex.compile(_MARKER).match
        ordinary = [row for row in table.sample if row[text] and not marked(row[text])]
        width = len(table.names)
        profiles = profiles_of([row for row in ordinary if sum(map(bool, row)) > 1], width)
        others = [(at, profile) for at, profile in enumerate(profiles) if at != text]
        describing = [
            (len(profile.values) == 1, at)
            for at, profile in others
            if profile.filled > 0.9 and (profile.kind != "number" or at == label)
        ]
        self._witnesses = [at for _, at in sorted(describing)[:_MOST_WITNESSES]]
        self._measures = [at for at, profile in others if profile.kind == "number" and at != label]
        self._first = next((at for at, profile in enumerate(profiles) if profile.values), text)
        self._text = text
        self.columns = sorted({self._first, text, *self._witnesses, *self._measures[:2]})
        self._names = {at: table.names[at] for at in self.columns if table.names[at]}

    def dropped(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The `row` and the `reason` of each row to leave out."""
        no_text = pl.col("text").str.strip_chars().is_in(["", "--"]).fill_null(True)
        empty = pl.all_horizontal(pl.col(pl.String).str.strip_chars().fill_null("") == "")
        marked, is_header, alone = self._marked(), self._is_header(), self._alone()
        fence = (pl.col(str(self._first)) == "```").fill_null(False)
        doubtful = frame.filter(
            no_text | marked | is_header | alone | fence
        )  # few rows, by quick tests
        if doubtful.is_empty():
            return doubtful.select("row", reason="text")
        total = marked & self._looks_like_a_sum()
        # A text without figures is a footer or title if its run of doubtful rows has a border.
        run = pl.col("row") - pl.int_range(pl.len(), dtype=pl.UInt64)
        bordered = (empty | total).cum_max().over(run) | is_header.any().over(run)
        reasons = {
            "empty row": empty,
            "code fence": fence,
            "total row": total,
            "repeated header": is_header,
            "row without text": no_text,
            "note row": alone & bordered,
        }
        reason = pl.coalesce(pl.when(holds).then(pl.lit(why)) for why, holds in reasons.items())
        return doubtful.select("row", reason=reason).drop_nulls()

    def _marked(self) -> pl.Expr:
        marked = (pl.col(str(at)).str.contains(_MARKER) for at in {self._first, self._text})
        return pl.any_horizontal(marked).fill_null(False)

    def _looks_like_a_sum(self) -> pl.Expr:
        text = _cell(self._text)
        signs = [_cell(at).str.contains(NOTHING) for at in self._witnesses]
        signs.append(text.str.contains(r"[:：]\s*[\d.,]+( rows)?$"))
        if len(self._measures) > (1 if self._witnesses else 0):
            signs.append(text.str.contains("[:：]"))
        if self._measures and not self._witnesses:  # A search for "total" is in lower case.
            signs.append(~text.str.contains(r"^\p{Ll}"))
        beside_the_marker = text.str.contains(NOTHING) | text.str.contains(NUMBER)
        return beside_the_marker | (text.str.contains(_MARKER) & pl.any_horizontal(signs))

    def _is_header(self) -> pl.Expr:
        """Exports that were joined end to end repeat theirs."""
        names = self._names.items()
        same = [pl.col(str(at)).str.strip_chars(" \ufeff") == name for at, name in names]
        return pl.all_horizontal(same).fill_null(False) if len(same) > 1 else _never()

    def _alone(self) -> pl.Expr:
        """In a table of figures, the text and nothing else."""
        others = (pl.col(str(at)).fill_null("") == "" for at in self.columns if at != self._text)
        return pl.all_horizontal(others) if self._measures else _never()


def _cell(at: int) -> pl.Expr:
    return pl.col(str(at)).fill_null("").str.strip_chars()


def _never() -> pl.Expr:
    return pl.col("row").is_null()
