import csv
import gzip
import io
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import ngramkit as nk
from ngramkit.cli.main import run


def page(text):
    return f"<nav>Home Shoes Teapots Contact</nav><main><p>{text}</p></main>".encode()


HTML = {"Content-Type": "text/html"}
ANSWERS = {
    "/old/1": (200, HTML, page("Running shoes for the trail")),
    "/old/2": (200, HTML, page("A teapot of blue china")),
    "/new/tea/": (200, HTML, page("Our blue china teapots")),
    "/new/tea": (301, {"Location": "/new/tea/"}, b""),
    "/new/shoes": (200, HTML, page("Trail running shoes")),
    "/caf%C3%A9": (200, {"Content-Type": "text/html; charset=koi8-r"}, "<p>чай".encode("koi8-r")),
    "/moved": (302, {"Location": "/secret"}, b""),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/picture": (200, {"Content-Type": "image/png"}, b"\x89PNG"),
    "/large": (200, HTML, b"x" * 3000),
    "/packed": (200, HTML, gzip.compress(b"x" * 3000)),
    "/cut": (200, HTML | {"Content-Length": "900"}, b"<p>half"),
    "/drip": (200, HTML, b""),
}


@pytest.fixture
def site(monkeypatch):
    """The server's address, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            status, headers, body = ANSWERS.get(self.path, (404, {}, b""))
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(body)
                while self.path == "/drip" and self.wfile.write(b"x"):
                    time.sleep(0.1)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_failures_are_listed_and_nothing_else_is_asked_for(site, saved):
    address, asked = site
    causes = {
        "/gone": "HTTP 404",
        "/moved": f"redirects to {address}/secret",
        "/loop": "redirects",
        "/picture": "image/png",
        "/large": "over 2,000 bytes",
        "/packed": "over 2,000 bytes",
        "/cut": "cut off",
        "/drip": "within 2 seconds",
    }
    local = saved("mine").as_uri()
    urls = [address + path for path in (*causes, "/new/tea", "/café", "/café")] + [local, ""]
    with pytest.warns(nk.DataWarning, match="9 of 11 pages"):
        pages = nk.fetch(urls, timeout=2, max_bytes=2000)
    assert list(pages) == [""] * 8 + ["Our blue china teapots", "чай", "чай", "", ""]
    assert all(cause in pages.failures[address + path] for path, cause in causes.items())
    assert "http://" in pages.failures[local]
    assert set(asked) == {*causes, "/new/tea", "/new/tea/", "/caf%C3%A9"}


def redirects(capsys, *arguments):
    assert run(["match", *map(str, arguments), "--format", "csv"]) == 0
    shown = capsys.readouterr()
    return [
        (row["left"], row["right"]) for row in csv.DictReader(io.StringIO(shown.out))
    ], shown.err


def test_redirects_from_lists_of_urls(site, saved, capsys):
    address, asked = site
    old, new = (
        [address + p for p in own]
        for own in (("/old/1", "/gone", "/old/2"), ("/new/tea/", "/new/shoes"))
    )
    files = saved("\n".join(old), "old.txt"), saved("\n".join(["url", *new]), "new.csv")
    redirects(capsys, *files)
    assert not asked
    found, remarks = redirects(capsys, *files, "--fetch")
    assert found == [(old[0], new[1]), (old[1], ""), (old[2], new[0])]
    assert f"{old[1]}: HTTP 404" in remarks


def test_redirects_from_folders(saved, tmp_path, capsys, monkeypatch):
    for path in "old/1", "old/2", "new/shoes", "new/tea/":
        saved(ANSWERS[f"/{path}"][2], f"{path}.html".replace("/.", "/index."))
    monkeypatch.chdir(tmp_path)
    expected = [("old/1.html", "new/shoes.html"), ("old/2.html", "new/tea/index.html")]
    assert redirects(capsys, "old", "new")[0] == expected
