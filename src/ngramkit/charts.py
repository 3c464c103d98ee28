"""Charts of results: bars for ranked n-grams, and lines for compared models."""

import re
import textwrap
import warnings
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any

from ngramkit.errors import InputError, warn
from ngramkit.runtime.forking import require_polars
from ngramkit.runtime.terminal import printable, shortened
from ngramkit.storage.atomic import StrPath, replacing

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

FORMATS = ("png", "svg")

_MOST_LABELS, _MOST_BARS, _MOST_COLUMNS = 24, 40, 4
# Okabe and Ito's colours, which colour-blind readers can tell apart
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F")
_INK, _FAINT = "#1A1A1A", "#595959"
# Lengths are in points.
_FONT, _LINE, _ROW_GAP, _BAR, _BAR_LENGTH = 10, 12, 4, 11, 130
_MARGIN, _GAP, _HEADING, _TITLE, _VALUE_ROOM = 18, 6, 18, 30, 62
_WRAP, _MOST_LINES = 36, 3  # characters and full lines of an n-gram or a label
_DPI = 144
_TITLE_STYLE: Any = {"size": _FONT + 4, "weight": "bold"}
_LABEL: Any = {"size": _FONT + 1, "weight": "bold"}
# Installed fonts with these in their names fill in what Matplotlib's own lacks.
_FALLBACKS = re.compile(
    r"Noto Sans( CJK SC| Devanagari| Thai| Bengali| Tamil)?$|Noto Emoji|Symbola|Arial Unicode"
    r"|PingFang SC|Hiragino Sans|Apple SD|YaHei$|Yu Gothic$|Malgun|Nirmala UI$"
    r"|Segoe UI (Emoji|Symbol)|WenQuanYi|Droid Sans Fallback|IPAP?Gothic"
)


@dataclass(frozen=True)
class _Panel:
    label: str  # in lines
    n: int
    colour: str
    ngrams: list[str]  # each in lines
    values: list[float]

    @property
    def row_heights(self) -> list[int]:
        return [_LINE * (ngram.count("\n") + 1) + _ROW_GAP for ngram in self.ngrams]


def chart_format(path: StrPath) -> str:
    suffix = str(path).rpartition(".")[2].lower()
    if suffix not in FORMATS:
        raise InputError(f"cannot draw {path}; end the name in .png or .svg")
    return suffix


def plot(
    frame: "pl.DataFrame",
    path: StrPath | None = None,
    *,
    value: str | None = None,
    title: str | None = None,
) -> "Figure":
    """Draw what `top`, `distinctive` or `compare` returned, and save it to a PNG or SVG `path`.

    `value` is the column that the bars show: by default the one that the rows are ranked by.
    """
    import matplotlib
    import polars as pl

    require_polars("drawing")
    if not isinstance(frame, pl.DataFrame):
        raise TypeError(f"plot takes the Polars frame from top(), not {type(frame).__name__}")
    compares = {"smoothing", "order"} <= {*frame.columns}
    needed = {value or "perplexity"} if compares else {"ngram", "n", value or "count"}
    if missing := needed.difference(frame.columns):
        raise InputError(f"the frame has no column {min(missing)!r}; pass a result of top()")
    value = value or ("perplexity" if compares else _ranked_by(frame))
    format_ = None if path is None else chart_format(path)
    kinds = {"count": "Most frequent n-grams", "z": "Most distinctive n-grams, by z-score"}
    usual = f"{value.capitalize()} of the held-out text" if compares else f"Top n-grams by {value}"
    title = title or kinds.get(value, usual)
    # In SVG, text stays text, which the viewer's fonts draw.
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "ngramkit", "text.usetex": False}
    panels, across = ([], 0) if compares else _panels(frame, value)
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = _lines(frame, value, title) if compares else _draw(panels, across, title)
        if path is not None:
            with replacing(path) as stream:
                figure.savefig(stream, format=format_, facecolor="white")
    if format_ == "png" and any("Glyph" in str(remark.message) for remark in caught):
        warn("no font here has all the chart's characters; install Noto Sans, or draw an .svg")
    return figure


def _lines(frame: "pl.DataFrame", value: str, title: str) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure((7.5, 4.5), _DPI, layout="constrained")
    axes = figure.add_subplot(xlabel="order", ylabel=value, xticks=sorted(set(frame["order"])))
    for rows, colour, marker in zip(
        frame.partition_by("smoothing"), cycle(_COLOURS), cycle("osD^vP")
    ):
        finite = rows.filter(rows[value].is_finite())
        name = rows["smoothing"][0] + ("" if len(finite) == len(rows) else " (infinite)")
        axes.plot(finite["order"], finite[value], color=colour, marker=marker, label=name)
    if value.startswith("perplexity") and frame[value].is_finite().any():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_minor_formatter(lambda y, _: f"{y:,.0f}" * (f"{y:e}"[0] in "25"))
    axes.set_title(_shown(title), loc="left", parse_math=False, **_TITLE_STYLE)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    return figure


def _ranked_by(frame: "pl.DataFrame") -> str:
    """The column that falls within every panel. Of several, the one that `top` would rank by."""
    figures = [column.name for column in frame if column.dtype.is_numeric()]
    figures = [name for name in figures if name not in ("label", "n", "log_odds")]
    figures.sort(key=lambda name: {"z": 0, "count": 2, "documents": 3}.get(name, 1))
    panels = frame.partition_by([name for name in ("label", "n") if name in frame.columns])
    for name in figures:
        if all(panel[name].drop_nulls().is_sorted(descending=True) for panel in panels):
            return name
    return "count"


def _panels(frame: "pl.DataFrame", value: str) -> tuple[list[_Panel], int]:
    """The panels in reading order, and how many make a row."""
    labelled, orders = "label" in frame.columns, sorted(set(frame["n"]))
    groups = frame.partition_by("label") if labelled else [frame]
    if len(groups) > _MOST_LABELS:
        warn(f"the chart shows the first {_MOST_LABELS} of {len(groups):,} labels")
    panels, most = [], 0
    for number, group in enumerate(groups[:_MOST_LABELS]):
        label = group["label"][0] if labelled else ""
        name = "(no label)" if label is None else _wrapped(str(label))
        for n in orders:
            rows = group.filter(group["n"] == n)
            most, rows = max(most, len(rows)), rows.head(_MOST_BARS)
            ngrams, values = list(map(_wrapped, rows["ngram"])), rows[value].fill_null(0).to_list()
            panels.append(_Panel(name, n, _COLOURS[number % len(_COLOURS)], ngrams, values))
    if most > _MOST_BARS:
        warn(f"the chart shows the first {_MOST_BARS} n-grams of each label and order")
    by_order = 1 < len(orders) <= _MOST_COLUMNS + 1 and len(groups) > 1
    return panels, max(1, min(len(orders) if by_order else _MOST_COLUMNS, len(panels)))


def _shown(text: str) -> str:
    return printable(text).replace("\ufffe", "").replace("\uffff", "")  # XML allows neither.


def _wrapped(text: str) -> str:
    return textwrap.fill(shortened(_shown(text), _WRAP * _MOST_LINES - 1), _WRAP)


def _draw(panels: list[_Panel], across: int, title: str) -> "Figure":
    """Everything lies on one canvas, measured in points: axes with ticks take ten times as long."""
    canvas = _Canvas("".join([title, *(text for p in panels for text in (p.label, *p.ngrams))]))
    columns = [panels[start::across] for start in range(across)]
    text_widths = [canvas.widest([g for panel in own for g in panel.ngrams]) for own in columns]
    widths = [
        max(
            text + _GAP + _BAR_LENGTH + _VALUE_ROOM,
            canvas.widest([p.label for p in own], **_LABEL) + _GAP,
        )
        for text, own in zip(text_widths, columns, strict=True)
    ]
    canvas.text(_MARGIN, _MARGIN + _LINE / 2, _shown(title), **_TITLE_STYLE)
    top = _MARGIN + _TITLE
    if not panels:
        canvas.text(_MARGIN, top, "There are no n-grams.", color=_FAINT)
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        heading = (_LINE + 2) * max(len(panel.label.splitlines()) for panel in row)
        for column, panel in enumerate(row):
            left = _MARGIN + sum(widths[:column])
            own = _LINE * len(panel.label.splitlines()) + 2
            canvas.text(left, top + heading - own / 2, panel.label, **_LABEL)
            _draw_panel(canvas, panel, left, top + heading, text_widths[column])
        top += heading
        top += _HEADING + max(sum(panel.row_heights) for panel in row) + _MARGIN
    width = max(sum(widths), canvas.widest([title], **_TITLE_STYLE)) + 2 * _MARGIN
    return canvas.finish(width, top + _MARGIN * (not panels))


def _draw_panel(canvas: "_Canvas", panel: _Panel, left: float, top: float, room: float) -> None:
    canvas.text(left, top + _LINE / 2 + 1, f"{panel.n}-grams", color=_FAINT)
    low, high = min([0, *panel.values]), max([0, *panel.values])
    scale = _BAR_LENGTH / ((high - low) or 1)
    zero, top = left + room + _GAP - low * scale, top + _HEADING
    for ngram, value, height in zip(panel.ngrams, panel.values, panel.row_heights, strict=True):
        middle, end = top + height / 2, zero + value * scale
        canvas.text(left + room, middle, ngram, ha="right")
        canvas.bar(zero, end, middle, panel.colour)
        canvas.text(max(zero, end) + _GAP / 2, middle, _number(value), size=_FONT - 1, color=_FAINT)
        top += height


def _number(value: float) -> str:
    if isinstance(value, int) or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}"


class _Canvas:
    def __init__(self, characters: str) -> None:
        from matplotlib.figure import Figure
        from matplotlib.font_manager import fontManager

        self._figure = Figure(dpi=_DPI)
        self._axes = self._figure.add_axes((0, 0, 1, 1), frameon=False)
        self._axes.set_axis_off()
        self._bars: dict[str, list[list[tuple[float, float]]]] = {}
        self._fonts = ["DejaVu Sans"]
        if max(characters) > "\u052f":
            self._fonts += sorted(
                {f.name for f in fontManager.ttflist if _FALLBACKS.search(f.name)}
            )
        self._fonts.append("sans-serif")

    def text(self, x: float, middle: float, text: str, **style: Any) -> None:
        style = {"size": _FONT, "color": _INK, "family": self._fonts, **style}
        baseline = middle + (text.count("\n") * _LINE + 0.7 * _FONT) / 2
        for number, line in enumerate(reversed(text.split("\n"))):
            self._axes.text(x, baseline - number * _LINE, line, parse_math=False, **style)

    def bar(self, start: float, end: float, middle: float, colour: str) -> None:
        top, bottom = middle - _BAR / 2, middle + _BAR / 2
        corners = [(start, top), (end, top), (end, bottom), (start, bottom)]
        self._bars.setdefault(colour, []).append(corners)

    def widest(self, texts: list[str], **style: Any) -> float:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import text_to_path

        font = FontProperties(self._fonts, **{"size": _FONT, **style})
        lines = {line for text in texts for line in text.split("\n")}
        sizes = (text_to_path.get_text_width_height_descent(line, font, False) for line in lines)
        return max((size[0] for size in sizes), default=0) * 1.04  # Other fonts draw an SVG.

    def finish(self, width: float, height: float) -> "Figure":
        from matplotlib.collections import PolyCollection

        for colour, bars in self._bars.items():
            self._axes.add_collection(PolyCollection(bars, facecolors=colour, linewidths=0))
        self._axes.set(xlim=(0, width), ylim=(height, 0))
        self._figure.set_size_inches(width / 72, height / 72)
        return self._figure
