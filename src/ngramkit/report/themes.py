"""The phrases, the topics, and the tone of texts without labels."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from ngramkit.classify.polarity import sentiment
from ngramkit.errors import InputError
from ngramkit.phrases.clauses import drops_marks, encode_clauses
from ngramkit.phrases.model import Phrases
from ngramkit.reading.texts import batches
from ngramkit.report.material import CannotTellError, Material
from ngramkit.text.corpus import Corpus
from ngramkit.topic_models.discovery import find_topics

_PHRASES, _EXTREMES = 30, 4
_FOR_PHRASES, _FOR_TOPICS, _FOR_TONE = (100_000, 1_500_000), (8_000, 250_000), (6_000, 120_000)
_LITTLE_TEXT = 20_000  # words, below which a phrase needs fewer occurrences
_FEWEST_TEXTS, _MOST_TOPICS = 20, 8


@dataclass(frozen=True, eq=False)
class Listing:
    table: pl.DataFrame
    note: str


@dataclass(frozen=True, eq=False)
class Tone:
    shares: pl.DataFrame  # sentiment, texts, share
    extremes: pl.DataFrame  # text, polarity, sentiment
    note: str


class Themes:
    """Phrases end at commas, so they may need their own tokens. Topics are found among those."""

    def __init__(self, material: Material) -> None:
        self._material, self._sample = material, material.sample(*_FOR_PHRASES)
        self._texts, tokenizer = material.texts(self._sample), material.corpus.tokenizer
        if drops_marks(tokenizer):
            corpus = encode_clauses(batches(self._texts), tokenizer, material.threads)
        else:
            corpus = material.corpus_of(self._sample)
        if not (tokenizer.stem or tokenizer.lemmas or tokenizer.numbers == "words"):
            corpus = replace(corpus, tokenizer=replace(tokenizer, language=material.language))
        least = 3 if len(corpus.tokens) < _LITTLE_TEXT else 5
        self._phrases = Phrases(min_count=least, delimiter=" ", threads=material.threads)
        self._joined = self._phrases.fit_corpus(corpus)

    def phrases(self) -> Listing:
        """Phrase, words, count and score: the commonest, less those that overlap one before."""
        found = self._phrases.top(None, sort="count").head(10 * _PHRASES)
        found = found.filter(pl.col("phrase").str.contains(r"\p{L}"))
        seen, fresh = set[tuple[str, str]](), []
        for words in found["phrase"].str.split(" ").to_list():
            pairs = set(pairwise(words))
            fresh.append(len(pairs & seen) < 2)
            seen |= pairs
        if not fresh:
            raise CannotTellError("no words stand together often enough")
        return Listing(found.filter(fresh).head(_PHRASES), self._sample.note)

    def topics(self) -> Listing:
        """The columns of `Topics.topics`, with each one's share and its commonest label."""
        material, (most_texts, most_words) = self._material, _FOR_TOPICS
        fitting = int(self._joined.text_ends.searchsorted(most_words))
        size = min(len(self._texts), most_texts, max(fitting, 10 * _FEWEST_TEXTS))
        if size < _FEWEST_TEXTS:
            raise CannotTellError(f"it needs {_FEWEST_TEXTS} different texts")
        k = min(round(size**0.3), _MOST_TOPICS)
        corpus, texts = _first(self._joined, size), pl.Series(self._texts[:size])
        try:
            found = find_topics(corpus, texts, k, "nmf", 8, 12, material.seed, material.threads)
        except InputError:
            raise CannotTellError("the texts have too few words in common") from None
        rows, table = self._sample.rows[:size], found.topics.filter(pl.col("texts") > 0)
        varied = pl.Series([*map(_two_unlike, table["typical"].to_list())])
        table = table.drop("typical_index").with_columns(
            typical=varied, share=pl.col("texts") / size
        )
        if len(material.groups) > 1:
            main, groups = found.documents["topic"].fill_null(0).to_numpy(), material.group_of[rows]
            mixes = [np.bincount(groups[main == topic]) for topic in table["topic"]]
            table = table.with_columns(
                label=pl.Series([material.groups[own.argmax()] for own in mixes]),
                label_share=pl.Series([own.max() / own.sum() for own in mixes]),
            )
        return Listing(table, material.note_on(rows, self._sample.most_words, len(material.unique)))


def _two_unlike(texts: list[str]) -> list[str]:
    """The most typical texts are often two versions of one."""
    first = set(texts[0].split())
    return [texts[0], *[t for t in texts[1:] if len(first & set(t.split())) < len(first) / 2][:1]]


def _first(corpus: Corpus, texts: int) -> Corpus:
    ends = corpus.text_ends[:texts]
    return replace(corpus, tokens=corpus.tokens[: ends[-1]], text_ends=ends)


def tone_of(material: Material) -> Tone:
    order = material.shuffled[0]
    with_copies = np.random.default_rng(material.seed).permutation(
        order[material.lengths[order] > 0]
    )
    sample = material.sample(*_FOR_TONE, with_copies)
    texts = material.texts(sample)
    letters = "".join(filter(str.isalpha, "".join(texts[:100])))
    if material.language != "en" or sum(map(str.isascii, letters)) < len(letters) / 2:
        raise CannotTellError("the word list for it is English")
    rated = sentiment(texts).insert_column(0, pl.Series("text", texts))
    kinds = "positive", "neutral", "negative"
    sizes = np.array([(rated["sentiment"] == kind).sum() for kind in kinds])
    shares = pl.DataFrame({"sentiment": kinds, "texts": sizes, "share": sizes / len(texts)})
    strong = rated.filter(pl.col("sentiment") != "neutral").unique("text", maintain_order=True)
    strong = strong.sort(-pl.col("polarity").abs(), maintain_order=True)
    extremes = strong.filter(pl.int_range(pl.len()).over("sentiment") < _EXTREMES)
    return Tone(shares, extremes, sample.note)
