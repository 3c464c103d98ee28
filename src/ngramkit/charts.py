"""Bar charts of ranked n-grams, with a panel for each label and order."""

import re
import textwrap
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ngramkit.errors import InputError, warn
from ngramkit.runtime.terminal import printable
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
_MARGIN, _GAP, _HEADING, _TITLE, _VALUE_ROOM = 18, 6, 24, 30, 62
_WRAP, _MOST_LINES = 36, 3  # characters and lines of an n-gram
_DPI = 144
# Installed fonts with these in their names fill in what Matplotlib's own lacks.
_FALLBACKS = re.compile(
    r"Noto Sans( CJK SC| Devanagari| Thai| Bengali| Tamil)?$|Noto Emoji|Symbola|Arial Unicode"
    r"|PingFang SC|Hiragino Sans|Apple SD|YaHei$|Yu Gothic$|Malgun|Nirmala UI$"
    r"|Segoe UI (Emoji|Symbol)|WenQuanYi|Droid Sans Fallback|IPAP?Gothic"
)


@dataclass(frozen=True)
class _Panel:
    title: str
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
    """Draw what `top` or `distinctive` returned, and save it if `path` names a PNG or SVG file.

    `value` is the column that the bars show: by default z if there is one, or else the count.
    """
    import matplotlib

    value = value or ("z" if "z" in frame.columns else "count")
    if missing := {"ngram", "n", value}.difference(frame.columns):
        raise InputError(f"the frame has no column {min(missing)!r}; pass a result of top()")
    format_ = None if path is None else chart_format(path)
    kinds = {"count": "Most frequent n-grams", "z": "Most distinctive n-grams, by z-score"}
    title = title or kinds.get(value, f"Top n-grams by {value}")
    # In SVG, text stays text, which the viewer's fonts draw.
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "ngramkit", "text.usetex": False}
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = _draw(*_panels(frame, value), title)
        if path is not None:
            with replacing(path) as stream:
                figure.savefig(stream, format=format_, facecolor="white")
    remarks = [str(one.message) for one in caught]
    if format_ == "png" and any("Glyph" in remark for remark in remarks):
        warn("no font here has all the chart's characters; install Noto Sans, or draw an .svg")
    for remark in remarks:
        if remark.startswith("the chart"):
            warn(remark)
    return figure


def _panels(frame: "pl.DataFrame", value: str) -> tuple[list[_Panel], int]:
    """The panels in reading order, and how many make a row."""
    labelled, orders = "label" in frame.columns, sorted(set(frame["n"]))
    groups = frame.partition_by("label") if labelled else [frame]
    if len(groups) > _MOST_LABELS:
        warn(f"the chart shows the {_MOST_LABELS} largest of {len(groups):,} labels")
        groups = sorted(groups, key=lambda group: -group[value].sum())[:_MOST_LABELS]
    panels = []
    for number, group in enumerate(groups):
        label = group["label"][0] if labelled else None
        name = "" if not labelled else "(no label)" if label is None else _shown(str(label))
        name = textwrap.wrap(name, _WRAP, max_lines=1, placeholder="…")[0] if name else ""
        for n in orders:
            rows = group.filter(group["n"] == n).head(_MOST_BARS)
            ngrams = [_wrapped(ngram) for ngram in rows["ngram"]]
            title = " · ".join(filter(None, (name, f"{n}-grams")))
            colour = _COLOURS[number % len(_COLOURS)]
            panels.append(_Panel(title, colour, ngrams, rows[value].fill_null(0).to_list()))
    side_by_side = len(orders) if len(orders) > 1 and len(groups) > 1 else _MOST_COLUMNS
    return panels, max(1, min(side_by_side, len(panels)))


def _shown(text: str) -> str:
    return printable(text).replace("\ufffe", "").replace("\uffff", "")  # XML allows neither.


def _wrapped(ngram: str) -> str:
    lines = textwrap.wrap(_shown(ngram)[: 2 * _WRAP * _MOST_LINES], _WRAP)
    return "\n".join(lines[:_MOST_LINES]) + "…" * (len(lines) > _MOST_LINES)


def _draw(panels: list[_Panel], across: int, title: str) -> "Figure":
    """Everything lies on one canvas, measured in points: axes with ticks take ten times as long."""
    canvas = _Canvas("".join([title, *(text for p in panels for text in (p.title, *p.ngrams))]))
    columns = [panels[start::across] for start in range(across)]
    text_widths = [canvas.widest([g for panel in own for g in panel.ngrams]) for own in columns]
    widths = [
        max(text + _GAP + _BAR_LENGTH + _VALUE_ROOM, canvas.widest([p.title for p in own]) * 1.3)
        for text, own in zip(text_widths, columns, strict=True)
    ]
    canvas.text(_MARGIN, _MARGIN + _LINE / 2, _shown(title), size=_FONT + 4, weight="bold")
    top = _MARGIN + _TITLE
    if not panels:
        canvas.text(_MARGIN, top, "There are no n-grams.", color=_FAINT)
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        for column, panel in enumerate(row):
            _draw_panel(canvas, panel, _MARGIN + sum(widths[:column]), top, text_widths[column])
        top += _HEADING + max(sum(panel.row_heights) for panel in row) + _MARGIN
    width = max(sum(widths), canvas.widest([title]) * 1.7) + 2 * _MARGIN
    return canvas.finish(width, top + _MARGIN * (not panels))


def _draw_panel(canvas: "_Canvas", panel: _Panel, left: float, top: float, room: float) -> None:
    canvas.text(left, top + _LINE / 2, panel.title, size=_FONT + 1, weight="bold")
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

    def widest(self, texts: list[str]) -> float:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import text_to_path

        font = FontProperties(self._fonts, size=_FONT)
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
