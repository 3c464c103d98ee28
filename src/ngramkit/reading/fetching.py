"""`fetch`: the main text of web pages. It asks for the given URLs and for nothing else."""

import io
import math
import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException, HTTPResponse
from numbers import Real
from typing import IO
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from ngramkit.errors import InputError, warn
from ngramkit.reading.documents import read
from ngramkit.reading.lines import read_text
from ngramkit.reading.pages import read_page
from ngramkit.reading.sources import Source
from ngramkit.reading.texts import word_list
from ngramkit.reading.url_lists import urls_in, with_urls
from ngramkit.runtime.progress import progress
from ngramkit.runtime.threads import map_ordered

_AT_ONCE, _BLOCK, _MOST_REDIRECTS = 4, 1 << 16, 2
_HTML = ("text/html", "application/xhtml+xml")


@dataclass(frozen=True)
class Pages:
    """Texts, one for each URL. A page that failed is empty."""

    urls: list[str]
    texts: list[str]
    failures: dict[str, str]  # by URL: the cause

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.urls)

    def __repr__(self) -> str:
        return f"<Pages: {len(self):,} URLs, of which {len(self.failures):,} failed>"

    @property
    def text_names(self) -> list[str]:
        return self.urls


def fetch(
    urls: Iterable[str] | os.PathLike[str], *, timeout: float = 20, max_bytes: int = 5_000_000
) -> Pages:
    """Download pages over http(s), four at a time. One that fails does not stop the others.

    timeout, max_bytes: for each page, in all. Of redirects it follows only those that add or drop
    a final slash or go on to https, since any other leads to a page that was not asked for.
    """
    if not all(isinstance(limit, Real) and 0 < limit < math.inf for limit in (timeout, max_bytes)):
        raise InputError("timeout and max_bytes must be numbers above 0")
    if isinstance(urls, os.PathLike):
        urls = urls_in(with_urls(partial(read, urls)))
    listed = word_list(urls, "urls")
    listed = [url.strip() for url in listed]
    wanted, texts, failures = [*filter(None, dict.fromkeys(listed))], {}, {}

    def attempt(url: str) -> str | Exception:
        try:
            return _within(timeout, url, max_bytes)
        except (OSError, ValueError, HTTPException, LookupError) as error:
            return error

    with progress("fetching", len(wanted), " pages") as advance:
        for url, result in zip(wanted, map_ordered(attempt, wanted, _AT_ONCE), strict=True):
            if isinstance(result, str):
                texts[url] = result
            else:
                failures[url] = str(getattr(result, "reason", result)) or type(result).__name__
            advance(1)
    if failures:
        warn(f"{len(failures):,} of {len(wanted):,} pages could not be fetched")
    return Pages(listed, [texts.get(url, "") for url in listed], failures)


def _within(seconds: float, url: str, max_bytes: int) -> str:
    """A socket's timeout is for one step, so a server that drips bytes could hold it for ever."""
    result, deadline = Future[str](), time.monotonic() + seconds

    def work() -> None:
        try:
            result.set_result(_text_at(url, deadline, max_bytes))
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        raise TimeoutError(f"not done within {seconds:g} seconds") from None


def _text_at(url: str, deadline: float, max_bytes: int) -> str:
    with _response(url, deadline) as response:
        kind = (
            response.headers.get_content_type() if "content-type" in response.headers else _HTML[0]
        )
        if kind not in (*_HTML, "text/plain"):
            raise InputError(f"it is {kind}, not a page")
        body = io.BytesIO()
        while block := response.read1(_BLOCK):
            if body.tell() + len(block) > max_bytes:
                raise InputError(f"it has over {max_bytes:,} bytes")
            if time.monotonic() > deadline:
                raise TimeoutError
            body.write(block)
        if response.length:
            raise InputError("it was cut off")
    source, charset = (
        _Body(url, "the page", body.getvalue(), max_bytes),
        response.headers.get_content_charset(),
    )
    if kind == "text/plain":
        return read_text(source, charset, lambda *_: None)
    return read_page(source, None, lambda *_: None, charset)


def _response(url: str, deadline: float) -> HTTPResponse:
    opener = OpenerDirector()  # without handlers for redirects, files or FTP
    for handler in ProxyHandler(), HTTPHandler(), HTTPSHandler():
        opener.add_handler(handler)
    for _ in range(_MOST_REDIRECTS + 1):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError("it does not begin with http:// or https://")
        path, query = (quote(one, "/%:@!$&'()*+,;=?") for one in (parts.path, parts.query))
        url = parts._replace(path=path, query=query, fragment="").geturl()
        request = Request(url, headers={"User-Agent": "ngramkit"})
        response: HTTPResponse = opener.open(
            request, timeout=max(deadline - time.monotonic(), 1e-3)
        )
        if response.status == 200:
            return response
        response.close()
        if response.status // 100 != 3 or "location" not in response.headers:
            raise InputError(f"HTTP {response.status} {response.reason}")
        asked, url = url, urljoin(url, response.headers["location"])
        if _page_of(url) not in (_page_of(asked), _page_of(re.sub("^http:", "https:", asked))):
            break
    raise InputError(f"it redirects to {url}")


def _page_of(url: str) -> tuple[str, ...]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower(), parts.path.rstrip("/"), parts.query


@dataclass(frozen=True)
class _Body(Source):
    content: bytes
    max_bytes: int

    def blocks(self) -> Iterator[bytes]:
        size = 0
        for block in super().blocks():  # It may be compressed.
            if (size := size + len(block)) > self.max_bytes:
                raise InputError(f"it has over {self.max_bytes:,} bytes")
            yield block

    def _open(self, stack: ExitStack) -> tuple[IO[bytes], int | None]:
        return io.BufferedReader(io.BytesIO(self.content)), None
