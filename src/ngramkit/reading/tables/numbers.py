"""Numbers as spreadsheets write them: 1,030.25 and 1.030,25 €, 5%, (12) and --."""

from collections.abc import Callable

import polars as pl
import regex

from ngramkit.errors import InputError

# In a syntax that both Polars and the regex module read
_UNIT = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|kr\.?|Fr\.?|zł|Kč|Ft)?"
_SIGN = r"[(+\-−–]?"
_DIGITS = r"[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?(?:[eE][+\-]?[0-9]{1,3})?"
NUMBER = rf"^'?{_SIGN}\s*{_UNIT}\s*{_SIGN}\s*{_DIGITS}\s*%?\s*{_UNIT}\s*[)\-−]?$"
NOTHING = r"(?i)^(?:\p{Sc}?\s*[\-–—]*\s*\p{Sc}?|n/?a|nan|null|none|#[A-Z/0]+[!?]?)$"
_NEGATIVE = r"^[^0-9]*[(\-−–]|[\-−]$"

is_number = regex.compile(NUMBER).match
is_nothing = regex.compile(NOTHING).match

_OTHER = {".": ",", ",": "."}


def parse(
    cells: pl.Series,
    decimal: str | None,
    shown_beside: Callable[[], str | None],
    usual: str | None,
    place: Callable[[int], str],
) -> pl.Series:
    """Whole numbers if all are, else floats; null where a cell is empty or a dash.

    Unless `decimal` is given, the cells tell the decimal mark, or else the table's other numbers,
    or else it is the format's `usual` one. `place` tells where a cell stands.
    """
    parts = _parts(cells)
    decimal = decimal or _mark_needed(parts) or shown_beside()
    if decimal is None and (marked := parts["digits"].str.contains("[.,]") & parts["."]).any():
        likely = {usual, _by_trailing_zero(parts["digits"])} - {None}
        if len(likely) != 1:
            at = marked.arg_true()[0]
            raise InputError(
                f"{place(at)}: {cells[at]!r} may have thousands or decimals; "
                "name the decimal mark with --decimal . or --decimal , (in Python, decimal=)"
            )
        decimal = likely.pop()
    decimal = decimal or "."
    if (faulty := ~parts[decimal] & ~parts["cell"].str.contains(NOTHING)).any():
        at = faulty.arg_true()[0]
        kind = f"a number with the decimal mark {decimal!r}" if parts["digits"][at] else "a number"
        raise InputError(f"{place(at)}: {cells[at][:40]!r} is not {kind}; correct or empty it")

    cell, digits = pl.col("cell"), pl.col("digits").str.replace_all(f"[{_OTHER[decimal]}]", "")
    size = digits.str.replace(",", ".", literal=True).cast(pl.Float64)
    sign = pl.when(cell.str.contains(_NEGATIVE)).then(-1).otherwise(1)
    divisor = pl.when(cell.str.contains("%", literal=True)).then(100).otherwise(1)
    values = parts.select(size * sign / divisor).to_series()
    whole = ((values == values.round()) & (values.abs() < 2**53)).all()
    return values.cast(pl.Int64) if whole else values


def shown_mark(cells: pl.Series) -> str | None:
    """The decimal mark that most of the cells need, if any need one."""
    return _mark_needed(_parts(cells))


def _mark_needed(parts: pl.DataFrame) -> str | None:
    need = {mark: int((parts[mark] & ~parts[other]).sum()) for mark, other in _OTHER.items()}
    return max(need, key=need.__getitem__) if any(need.values()) else None


def _by_trailing_zero(digits: pl.Series) -> str | None:
    """Whoever writes 2 and not 2.000 would not write 1.200 for 1.2."""
    if digits.str.contains("^[1-9][0-9]*$").any():
        for mark, other in _OTHER.items():
            if digits.str.contains(f"[{other}][0-9]{{2}}0$").any():
                return mark
    return None


def _parts(cells: pl.Series) -> pl.DataFrame:
    """Each `cell`, its `digits` if it is a number, and for each decimal mark whether that fits."""
    if (cells.str.len_bytes() != cells.str.len_chars()).any():
        cells = cells.str.normalize("NFKC")
    cell = pl.col("cell")
    digits = cell.str.replace(r"(kr|Fr)\.", "").str.extract_all(_DIGITS).list.first()
    digits = digits.str.replace_all(r"['’\s]([0-9]{3})", "$1")
    parts = cells.str.strip_chars().to_frame("cell")
    parts = parts.with_columns(digits=pl.when(cell.str.contains(NUMBER)).then(digits))
    return parts.with_columns(_fits(mark).alias(mark) for mark in _OTHER)


def _fits(decimal: str) -> pl.Expr:
    group = _OTHER[decimal]
    whole = f"[0-9]*|[1-9][0-9]{{0,2}}([{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}"
    fitting = f"^({whole})([{decimal}][0-9]+)?([eE].+)?$"
    return pl.col("digits").str.contains(fitting).fill_null(False)
