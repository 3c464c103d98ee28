"""What n-grams are measured and ranked by: counts, sums, ratios, and how distinctive they are."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramkit.counting.tallies import Tallies
from ngramkit.errors import InputError
from ngramkit.reading.columns import is_missing, is_table, matching_names, values_of
from ngramkit.runtime.arrays import F64
from ngramkit.runtime.paging import drop_pages
from ngramkit.runtime.threads import slices

Measure = Callable[[Tallies], NDArray[Any]]
Sums = Mapping[str, int | None]  # each summed column's decimal places, if it has few

_NAMING_COLUMNS = ("label", "ngram", "n")
_OWN_COLUMNS = (*_NAMING_COLUMNS, "count", "documents", "log_odds", "z")
_MOST_DECIMALS = 6
DECIMALS = (None, *range(_MOST_DECIMALS + 1))


def values_to_sum(table: Any, texts: int, missing: float = 0) -> tuple[Sums, F64]:
    """The columns of a frame or a mapping, and their values, a row a text."""
    names = column_names(table)
    values, sums = np.empty((texts, len(names))), {}
    for at, name in enumerate(names):
        column = _floats(name, table[name])
        if len(column) != texts:
            raise InputError(f"{name!r} has {len(column):,} values for {texts:,} texts")
        values[:, at] = column = np.where(np.isnan(column), missing, column)
        exact = (d for d in range(_MOST_DECIMALS + 1) if np.array_equal(column.round(d), column))
        fits = np.abs(column).sum() < 2**53
        sums[summed_name(name)] = next(exact, None) if fits else None
    return sums, values


def column_names(table: Any) -> list[str]:
    if not is_table(table):
        raise TypeError("sums takes a frame or a dict of columns, such as docs.numbers('Clicks')")
    return list(getattr(table, "column_names", getattr(table, "columns", table)))


def summed_name(name: str) -> str:
    return f"sum of {name}" if name in _OWN_COLUMNS else str(name)


def _floats(name: str, column: Any) -> F64:
    array = np.asarray(column if hasattr(column, "__len__") else list(column))
    if array.dtype.kind == "O":
        array = np.array([np.nan if is_missing(value) else value for value in values_of(array)])
    if array.ndim != 1 or any(isinstance(value, str) for value in array[:1]):
        raise InputError(f"{name!r} holds text, not numbers; read it with docs.numbers({name!r})")
    return array.astype(np.float64)


def measures(documents: bool, sums: Sums, ratios: Iterable[str] | str) -> dict[str, Measure]:
    """The columns of a result, by name."""
    found: dict[str, Measure] = {"count": lambda rows: rows.counts.astype(np.int64)}
    if documents:
        found["documents"] = lambda rows: rows.documents[:, 0].astype(np.int64)
    found |= {name: _sum(at, decimals) for at, (name, decimals) in enumerate(sums.items())}
    plain = dict(found)
    for ratio in [ratios] if isinstance(ratios, str) else ratios:
        above, below = ratio_parts(ratio, lambda name: find_column(name, plain))
        found[f"{above}/{below}"] = _ratio(plain[above], plain[below])
    return found


def find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column of that name, in any letter case."""
    names = list(columns)
    return next((names[at] for at in matching_names(name, names)), None)


def sort_column(wanted: str | None, columns: Iterable[str]) -> str:
    """The column to rank by: by default the first sum, or else the count."""
    figures = [name for name in columns if name not in _NAMING_COLUMNS]
    if wanted is None:
        return next((name for name in figures if name not in _OWN_COLUMNS), "count")
    if (found := find_column(wanted, figures)) is None:
        raise InputError(f"cannot sort by {wanted!r}; choose from {', '.join(figures)}")
    return found


def ratio_parts(ratio: str, find: Callable[[str], str | None]) -> tuple[str, str]:
    """A name may hold a slash itself, so each slash is tried."""
    for at in (at for at, character in enumerate(ratio) if character == "/"):
        if (above := find(ratio[:at])) and (below := find(ratio[at + 1 :])):
            return above, below
    raise InputError(f"the ratio {ratio!r} must name two summed columns, as in Clicks/Impr.")


def _sum(at: int, decimals: int | None) -> Measure:
    def total(rows: Tallies) -> NDArray[Any]:
        sums = rows.sums[:, at]
        # Rounding removes the noise of adding decimals in binary.
        return sums if decimals is None else sums.round(decimals) if decimals else sums.astype(int)

    return total


def _ratio(above: Measure, below: Measure) -> Measure:
    def ratio(rows: Tallies) -> F64:
        divisor = below(rows)
        ratios = np.full(len(divisor), np.nan)
        np.divide(above(rows), divisor, ratios, where=divisor != 0)
        return ratios

    return ratio


class LogOdds:
    """How much likelier an n-gram is under its label than under all the others.

    Monroe, Colaresi and Quinn (2008), "Fightin' Words": the log-odds ratio with an informative
    Dirichlet prior. Each side gets `prior` times the n-gram's overall count as pseudo-counts.
    """

    def __init__(self, rows: Tallies, totals: NDArray[Any], labels: int, prior: float) -> None:
        self._totals, self._prior, self._sizes = totals, prior, np.zeros(labels)
        for part in slices(len(rows.slots), max(labels, 1 << 17)):
            self._sizes += np.bincount(rows.labels[part], rows.counts[part], labels)
            drop_pages(*rows)
        self._all = self._sizes.sum()

    def log_odds(self, rows: Tallies) -> F64:
        return self._log_odds_and_variance(rows)[0]

    def z(self, rows: Tallies) -> F64:
        log_odds, variance = self._log_odds_and_variance(rows)
        return log_odds / np.sqrt(variance)

    def _log_odds_and_variance(self, rows: Tallies) -> tuple[F64, F64]:
        overall = self._totals[rows.slots].astype(np.float64)
        own = rows.counts + self._prior * overall
        rest = overall - rows.counts + self._prior * overall
        own_size = self._sizes[rows.labels] + self._prior * self._all
        rest_size = (1 + 2 * self._prior) * self._all - own_size
        with np.errstate(invalid="ignore", divide="ignore"):  # when there is only one n-gram
            odds = (own * (rest_size - rest)) / (rest * (own_size - own))
            return np.log(odds), 1 / own + 1 / rest
