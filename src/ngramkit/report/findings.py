"""The result of `analyze`."""

import html
from collections.abc import Iterator
from dataclasses import dataclass

from ngramkit.errors import InputError
from ngramkit.reading.findings import plural
from ngramkit.report.examples import Example, Key
from ngramkit.report.overview import Overview
from ngramkit.report.prediction import Perplexity, Prediction
from ngramkit.report.rendering import figure, name, render
from ngramkit.report.sayings import Sayings
from ngramkit.report.search_terms import SearchTerms
from ngramkit.report.themes import Listing, Tone
from ngramkit.runtime.terminal import printable
from ngramkit.storage.atomic import StrPath, content_suffix, replacing_compressed

_GROUPS_NAMED, _NGRAMS_NAMED = 5, 6


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A part is None if it does not apply, or if `skipped` gives a reason for it."""

    overview: Overview
    sayings: Sayings
    prediction: Prediction | None
    tone: Tone | None
    perplexity: Perplexity | None
    phrases: Listing | None
    topics: Listing | None
    search_terms: SearchTerms | None
    skipped: dict[str, str]
    examples: dict[Key, list[Example]]  # by label, or None for any, and n-gram

    def to_html(self) -> str:
        return render(self)

    def save(self, path: StrPath) -> None:
        """Write the page. It holds sentences from the texts, so share it as you would those."""
        check_page_name(path)
        page = self.to_html().encode()
        with replacing_compressed(path) as stream:
            stream.write(page)

    def highlights(self) -> Iterator[tuple[str, str]]:
        """The main findings, each as a heading and a line."""
        distinctive = self.sayings.distinctive
        if distinctive is None:
            common = self.sayings.frequent.filter(filler=False, n=1)["ngram"]
            yield "Most frequent", _listed(common.to_list())
        else:
            telling = distinctive.filter(filler=False, n=1)
            for label in self.overview.labels["label"][:_GROUPS_NAMED]:
                if len(own := telling.filter(label=label)):
                    line = _listed(own["ngram"].to_list()) + " (may be chance)" * (own["z"][0] < 2)
                    yield f"Typical of “{name(label, 40)}”", line
        if prediction := self.prediction:
            best, verdict = prediction.best, "" if prediction.beats_baseline else "no clear gain: "
            score = f"{best.accuracy:.1%} right with n = {prediction.n}"
            baseline = f"{best.baseline:.1%} by always guessing the commonest"
            yield "Predicting the label", f"{verdict}{score}, against {baseline}"
        if self.tone:
            shares = self.tone.shares.select("share", "sentiment").rows()
            yield "Tone, by a word list", ", ".join(f"{a:.0%} {b}" for a, b in shares)
        if self.phrases:
            yield "Phrases", _listed(self.phrases.table["phrase"][:4].to_list())
        if terms := self.search_terms:
            column, words = terms.sums[0], terms.table.filter(n=1, filler=False).head(4)
            top = zip(words["ngram"], words[column], strict=True)
            yield (
                f"Top words by {name(column, 30)}",
                ", ".join(f"{name(a, 30)} ({figure(b)})" for a, b in top),
            )

    def __repr__(self) -> str:
        read = self.overview
        facts = [plural(read.texts, "text"), plural(read.words, "word")]
        facts += [plural(read.label_count, "label")] * (read.label_count > 0)
        facts += [plural(read.duplicates, "duplicate")] * (read.duplicates > 0)
        skipped = [(f"No {part.replace('_', ' ')}", why) for part, why in self.skipped.items()]
        rows = [(read.name, ", ".join(facts)), *self.highlights(), *skipped]
        return "\n".join(printable(f"{heading}: {line}") for heading, line in rows)

    def _repr_html_(self) -> str:
        """In a frame, so that neither the notebook's styles nor its scripts meet the page's."""
        settings = 'sandbox="allow-scripts allow-downloads" style="width:100%;height:48em;border:0"'
        return f'<iframe title="Report" {settings} srcdoc="{html.escape(self.to_html())}"></iframe>'


def check_page_name(path: StrPath) -> None:
    if content_suffix(path) not in ("", ".html", ".htm"):
        raise InputError(f"a report is a web page; end the name {path} in .html")


def _listed(ngrams: list[str]) -> str:
    return ", ".join(name(ngram, 30) for ngram in ngrams[:_NGRAMS_NAMED]) or "nothing"
