"""Numbers as spreadsheets write them: 1,030.25 and 1.030,25 €, 5%, (12) and --."""

from collections.abc import Callable

import polars as pl
import regex

from ngramkit.errors import InputError

_UNIT = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|kr\.?|Fr\.?|zł|Kč|Ft)?"
_SIGN = r"[(+\-−–]?"
# In a syntax that both Polars and the regex module read
NUMBER = (
    rf"^'?(?P<before>{_SIGN}\s*{_UNIT}\s*{_SIGN})\s*(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)"
    rf"(?P<exponent>[eE][+\-]?[0-9]{{1,3}})?\s*(?P<after>%?\s*{_UNIT}\s*[)\-−]?)$"
)
NOTHING = r"(?i)^(?:\p{Sc}?\s*[\-–—]*\s*\p{Sc}?|n/?a|nan|null|none|#[A-Z/0]+[!?]?)$"

is_number = regex.compile(NUMBER).match
is_nothing = regex.compile(NOTHING).match

_OTHER = {".": ",", ",": "."}


def parse(
    cells: pl.Series,
    decimal: str | None,
    shown_beside: Callable[[], str | None],
    usual: str | None,
    place: Callable[[str], str],
) -> pl.Series:
    """Whole numbers if all are, else floats; null where a cell is empty or a dash.

    Unless `decimal` is given, the cells tell the decimal mark, or else the table's other numbers,
    or else it is the format's `usual` one. `place` tells where a cell stands.
    """
    written = cells.drop_nulls().unique(maintain_order=True)
    parts = _parts(written)
    decimal = decimal or shown_mark(written) or shown_beside()
    if decimal is None and len(unclear := parts.filter(_fits(".") & _fits(",") & _has_mark)):
        likely = {usual, _by_trailing_zero(parts["digits"])} - {None}
        if len(likely) != 1:
            cell = unclear["cell"][0]
            raise InputError(
                f"{place(cell)}: {cell!r} may have thousands or decimals; "
                "name the decimal mark with --decimal . or --decimal , (in Python, decimal=)"
            )
        decimal = likely.pop()
    decimal = decimal or "."
    if len(faulty := parts.filter(~_fits(decimal) & ~pl.col("nothing"))):
        cell, digits = faulty["cell"][0], faulty["digits"][0]
        kind = f"a number with the decimal mark {decimal!r}" if digits else "a number"
        raise InputError(f"{place(cell)}: {cell[:40]!r} is not {kind}; correct or empty the cell")

    plain = (
        pl.col("digits").str.replace_all(_OTHER[decimal], "", literal=True).str.replace(",", ".")
    )
    value = (plain + pl.col("exponent").fill_null("")).cast(pl.Float64)
    value = pl.when(pl.col("after").str.contains("%")).then(value / 100).otherwise(value)
    negative = (pl.col("before") + pl.col("after")).str.contains(r"[(\-−–]")
    values = parts.select(pl.when(negative).then(-value).otherwise(value)).to_series()
    if ((values == values.round()) & (values.abs() < 2**53)).all():
        values = values.cast(pl.Int64)
    return cells.replace_strict(written, values, default=None, return_dtype=values.dtype)


def shown_mark(cells: pl.Series) -> str | None:
    """The decimal mark that most of the cells need, if any need one."""
    parts = _parts(cells)
    need = {mark: len(parts.filter(_fits(mark) & ~_fits(_OTHER[mark]))) for mark in _OTHER}
    return max(need, key=need.__getitem__) if any(need.values()) else None


def _by_trailing_zero(digits: pl.Series) -> str | None:
    """Whoever writes 2 and not 2.000 would not write 1.200 for 1.2."""
    if digits.str.contains("^[1-9][0-9]*$").any():
        for mark, other in _OTHER.items():
            if digits.str.contains(f"[{other}][0-9]{{2}}0$").any():
                return mark
    return None


def _parts(cells: pl.Series) -> pl.DataFrame:
    text = pl.col("cell").str.normalize("NFKC").str.strip_chars()
    parts = cells.to_frame("cell").with_columns(
        text.str.extract_groups(NUMBER).struct.unnest(), nothing=text.str.contains(NOTHING)
    )
    return parts.with_columns(pl.col("digits").str.replace_all(r"['’\s]([0-9]{3})", "$1"))


def _fits(decimal: str) -> pl.Expr:
    group = _OTHER[decimal]
    whole = f"[0-9]*|[1-9][0-9]{{0,2}}([{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}"
    return pl.col("digits").str.contains(f"^({whole})([{decimal}][0-9]+)?$").fill_null(False)


_has_mark = pl.col("digits").str.contains("[.,]")
