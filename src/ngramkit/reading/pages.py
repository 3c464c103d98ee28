"""The main text of an HTML page, a block a line."""

import re

from charset_normalizer.utils import any_specified_encoding
from selectolax.lexbor import LexborHTMLParser, LexborNode

from ngramkit.reading.decoding import Guessed
from ngramkit.reading.lines import read_text
from ngramkit.reading.sources import Source

_UNSEEN = """
    script, style, noscript, template, svg, iframe, select, textarea, dialog, rt, [hidden],
    button:not(:is(h1, h2, h3, h4, h5, h6) > *), [role=dialog], [aria-hidden=true],
    [style*="display:none" i], [style*="display: none" i]
"""
_MAIN = "main, [role=main]"
_FRAME_ROLES = ("banner", "navigation", "contentinfo", "complementary", "search")
# Pages older than HTML5 name their parts by id or class.
_FRAME_NAMES = """
    header site-header page-header masthead nav navbar navigation top-nav main-nav menu main-menu
    breadcrumb breadcrumbs sidebar footer site-footer page-footer cookie-banner cookie-notice
    skip-link
"""
_FRAME = ", ".join(
    ["header", "nav", "aside", "footer"]
    + [f"[role={role}]" for role in _FRAME_ROLES]
    + [f"[id={name} i], [class~={name} i]" for name in _FRAME_NAMES.split()]
)
_BLOCKS = """
    address, article, blockquote, br, caption, dd, details, div, dl, dt, figcaption, figure, form,
    h1, h2, h3, h4, h5, h6, header, hr, li, main, ol, p, pre, section, summary, table, td, th, ul
"""
_BREAK = "\u2029"
# Pages often declare one of these wrongly, and they are recognised without help.
_DETECTED = ("ascii", "cp1252", "latin_1", "utf_8", "utf_16")


def read_page(
    source: Source, encoding: str | None, guessed: Guessed, served_as: str | None = None
) -> str:
    declared = any_specified_encoding(b"".join(re.findall(rb"(?i)<meta\s[^>]*>", source.head())))
    if served_as:
        declared = (
            any_specified_encoding(f"charset={served_as}".encode(errors="replace")) or declared
        )
    encoding = encoding or (None if declared in _DETECTED else declared)
    return main_text(read_text(source, encoding, guessed))


def main_text(html: str) -> str:
    body = LexborHTMLParser(html).body
    if body is None:
        return ""
    _remove(body, [part for part in body.css(_UNSEEN) if not part.css_first(_MAIN)])
    root = body.css_first(_MAIN) or body
    _remove(root, [part for part in root.css(_FRAME) if not _holds_content(part)])
    for code in root.css("pre"):
        code.replace_with(_BREAK + code.text().replace("\n", _BREAK) + _BREAK)
    for block in root.css(_BLOCKS):
        if block.mem_id != root.mem_id:
            block.insert_before(_BREAK)
            block.insert_after(_BREAK)
    lines = (" ".join(line.split()) for line in root.text().split(_BREAK))
    return "\n".join(filter(None, lines))


def _holds_content(part: LexborNode) -> bool:
    """An article's own header has its title, and `<div class="sidebar">` may wrap the page."""
    if part.tag == "header":
        above = part.parent
        while above is not None and above.tag not in ("article", "main", "section"):
            above = above.parent
        return above is not None
    return part.tag == "div" and part.css_first("article h1, #content, #main") is not None


def _remove(root: LexborNode, parts: list[LexborNode]) -> None:
    for part in parts:
        if part.mem_id != root.mem_id:
            part.replace_with(_BREAK if part.tag != "rt" else "")
