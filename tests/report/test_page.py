"""The page in a real browser."""

import csv
import re

import pytest

import ngramkit as nk

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def opened(browser, tmp_path):
    pages, faults = [], []

    def open_page(html, width=1200):
        path = tmp_path / f"{len(pages)}.html"
        path.write_text(html, "utf-8")
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}))
        page.set_default_timeout(10_000)
        page.on("console", lambda message: faults.append(message.text))
        for event in "pageerror", "dialog":
            page.on(event, faults.append)
        page.on("request", lambda one: one.url == path.as_uri() or faults.append(one.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def ngrams(page, within):
    return page.locator(f"{within} .ngram").all_text_contents()


def downloaded(page, part):
    with page.expect_download() as waiting:
        page.click(f"{part} [name=download]")
    return [*csv.DictReader(waiting.value.path().read_text("utf-8-sig").splitlines())]


def test_switching_searching_sorting_and_downloading(opened, report):
    page, frequent = opened(report.to_html()), report.sayings.frequent
    assert page.locator(".groups h3 bdi").all_text_contents() == ["positive", "negative", "neutral"]
    page.click("#sayings >> text=Pairs")
    page.select_option("[name=group]", label="negative")
    own = frequent.filter(label="negative", n=2)
    assert ngrams(page, ".frequent") == own.filter(filler=False)["ngram"][:30].to_list()
    page.check("#sayings [name=filler]")
    assert ngrams(page, ".frequent") == own["ngram"][:30].to_list()
    page.fill("#sayings [name=search]", "BATTERY")
    page.select_option("[name=sort]", "name")
    found = ngrams(page, ".frequent")
    assert "battery life" in found
    assert found == sorted(one for one in found if "battery" in one)
    rows = [row for row in downloaded(page, "#sayings") if row["list"] == "frequent"]
    assert [(row["group"], row["ngram"]) for row in rows] == [("negative", one) for one in found]
    page.fill("#sayings [name=search]", "waste of money")
    assert ngrams(page, ".frequent") == ["waste of money"]
    page.fill("#sayings [name=search]", "zebra")
    assert page.text_content("#sayings .status").startswith("No match")


def test_examples_by_keyboard(opened, report):
    page = opened(report.to_html())
    page.focus("#sayings [name=n]")
    page.keyboard.press("ArrowRight")
    button = page.locator(".distinctive .ngram", has_text="stopped working")
    button.press("Enter")
    assert page.locator("dialog mark").all_text_contents() == ["stopped working"] * 3
    assert "The motor stopped working after two weeks." in page.inner_text("dialog")
    page.keyboard.press("Escape")
    assert not page.is_visible("dialog")
    assert button.evaluate("one => one === document.activeElement")


def test_search_terms_sort_and_download(opened, export_report):
    page, words = opened(export_report.to_html()), export_report.search_terms.table
    assert ngrams(page, "#terms")[:2] == ["running", "shoes"]
    words = words.filter(n=1, filler=False)
    page.click("#terms .sort >> text=Click rate")
    rows = downloaded(page, "#terms")
    assert [float(row["Click rate"]) for row in rows] == sorted(words["Click rate"], reverse=True)
    assert ngrams(page, "#terms") == [row["ngram"] for row in rows]


def test_users_text_stays_text(opened):
    texts = [f"{HOSTILE} =1+1 <!--<script> {{{{7*7}}}} w{n % 7} n{n}" for n in range(40)]
    labels, sums = [HOSTILE, "=cmd()"] * 20, {HOSTILE: range(40)}
    report = nk.analyze(texts, labels, sums=sums, tokenizer=nk.Tokenizer.pretokenized())
    page = opened(report.to_html())
    for part in "header", "#read", "#sayings", "#prediction", "#terms":
        assert "</script><img" in page.locator(part).first.inner_text()
    page.locator(".frequent .ngram", has_text="</script><img").first.click()
    assert HOSTILE in page.inner_text("dialog")
    page.click("dialog button")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)
    cells = {cell for row in downloaded(page, "#sayings") for cell in row.values()}
    assert {"'=cmd()", "'=1+1"} <= cells
    assert not any(re.match("[=+@]", cell) for cell in cells)


def test_phones_and_other_scripts(opened, report, export_report):
    texts = ["الخدمة ممتازة جدا", "这个自行车很好", "w" * 500] * 2
    mixed = nk.analyze(texts, ["عربي", "中文", "L" * 500] * 2)
    for one in report, export_report, mixed:
        page = opened(one.to_html(), width=360)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.fill("#sayings [name=search]", "行车")
    assert ngrams(page, ".frequent") == ["行车"]
    page.fill("#sayings [name=search]", "ممتازة")
    page.locator(".ngram", has_text="ممتازة").first.click()
    assert page.locator("dialog p").first.evaluate("p => getComputedStyle(p).direction") == "rtl"


def test_print_has_the_charts_without_the_controls(opened, report):
    page = opened(report.to_html())
    page.emulate_media(media="print")
    assert page.is_visible(".frequent .bar span")
    assert not page.is_visible(".controls")


def test_it_works_in_a_notebooks_frame(opened, report):
    frame = opened(f"<!doctype html>{report._repr_html_()}").frame_locator("iframe")
    frame.locator("nav a").nth(3).click()
    frame.locator(".phrases .ngram").first.click()
    assert frame.locator("dialog mark").first.text_content().lower() == "customer service"
