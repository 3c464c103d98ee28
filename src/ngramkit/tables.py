"""Results for a terminal, in which no text may act as a control code."""

from collections.abc import Iterable, Iterator

import polars as pl

from ngramkit.runtime.terminal import printable

_WIDEST_PADDING = 48  # One long text must not push all other rows apart.
_NUMBER_WIDTH = 10  # room for later batches' numbers


def aligned(parts: Iterable[pl.DataFrame]) -> Iterator[str]:
    widths: dict[str, int] = {}
    for part in parts:
        first, cells = not widths, []
        for column in part:
            numeric, last = column.dtype.is_numeric(), column.name == part.columns[-1]
            text = _cells(column)
            text = pl.Series([printable(column.name)]).append(text) if first else text
            if numeric or not last:
                shown = _display_widths(text)
                widest = max(shown.clip(upper_bound=_WIDEST_PADDING).to_list(), default=0)
                least = _NUMBER_WIDTH if column.dtype.is_float() else 0
                widths[column.name] = width = max(widths.get(column.name, least), widest)
                length = pl.lit((width - shown).clip(0) + text.str.len_chars())
                pad = pl.lit(text).str.pad_start if numeric else pl.lit(text).str.pad_end
                cells.append(pad(length))
            else:
                cells.append(pl.lit(text))
        yield _lines(cells, "  ")


def plain(parts: Iterable[pl.DataFrame]) -> Iterator[str]:
    """No header and no quotes, and tabs between the cells: for cut, sort and awk."""
    return (_lines([pl.lit(_cells(column)) for column in part], "\t") for part in parts)


def _lines(cells: list[pl.Expr], separator: str) -> str:
    return str(pl.select((pl.concat_str(cells, separator=separator) + "\n").str.join()).item())


def without_control_codes(frame: pl.DataFrame) -> pl.DataFrame:
    cells = (_printable(column) if column.dtype == pl.String else column for column in frame)
    return pl.DataFrame([column.alias(printable(column.name)) for column in cells])


def _cells(column: pl.Series) -> pl.Series:
    if not column.dtype.is_float():
        return _printable(column.cast(str).fill_null(""))
    usual = ".2f" if (column.round(2) == column).all() else ".4f"
    shown = ("" if v is None else format(v, ".2e" if 0 < abs(v) < 1e-3 else usual) for v in column)
    return pl.Series(shown, dtype=pl.String)


def _printable(text: pl.Series) -> pl.Series:
    unusual = text.str.contains(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]").arg_true()
    if len(unusual) == 0:
        return text
    return text.clone().scatter(unusual, [printable(cell) for cell in text.gather(unusual)])


def _display_widths(text: pl.Series) -> pl.Series:
    widths = text.str.len_chars().cast(int)
    beyond_ascii = (text.str.len_bytes() != widths).arg_true()
    if len(beyond_ascii):
        from wcwidth import wcswidth

        widths.scatter(beyond_ascii, [wcswidth(cell) for cell in text.gather(beyond_ascii)])
    return widths
