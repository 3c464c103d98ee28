"""The URLs in a list, a crawler's table or a sitemap."""

import html
import re
from collections.abc import Callable

from ngramkit.errors import InputError
from ngramkit.reading.documents import Documents
from ngramkit.reading.parts import ColumnError

_URL = r"(?i)^\s*https?://"


def with_urls(read: Callable[..., Documents]) -> Documents:
    """A table's text is its first column of URLs, although a title has more words."""
    try:
        found = read()
    except ColumnError:
        found = read(text=1)
    if not found.column_names:
        return found
    cells = found.all_cells()
    own = (cells[:, at].str.contains(_URL).sum() > len(cells) / 2 for at in range(cells.width))
    return read(text=next((number for number, holds in enumerate(own, 1) if holds), None))


def urls_in(documents: Documents) -> list[str]:
    listed = [*documents]
    listed = [*map(html.unescape, re.findall("<loc>([^<]*)</loc>", "".join(listed)))] or listed
    if not any(re.match(_URL, url) for url in listed):
        raise InputError(f"{', '.join(documents.paths)} lists no http:// or https:// address")
    return listed
