"""Plain, slow definitions that the engine is compared with. They share no code with it."""

import csv
import io
import math
import random
import re
import warnings
from collections import Counter, defaultdict
from pydoc_data.topics import topics

import numpy as np

import ngramkit as nk

PRETOKENIZED = nk.Tokenizer.pretokenized()

# Model-written, as are all the samples in these tests
REVIEWS = [
    ("Great battery life, and the screen is bright.", "positive"),
    ("The café was cold; we left early.", "negative"),
    ("Total disaster from start to end", "negative"),
    ('He said "maybe" and went home.', "neutral"),
    ("It’s a fine phone for the price.", "positive"),
    ("The box is blue.", "neutral"),
]


def python_manual():
    paragraphs = {part for text in topics.values() for part in text.lower().split("\n\n")}
    lines = sorted(" ".join(re.findall(r"\w+|[^\w\s]", part)) for part in paragraphs)
    random.Random(0).shuffle(lines)
    return [line for line in lines if line]


def zipf_lines(lines, words, seed=0):
    rng = random.Random(seed)
    return [
        " ".join(f"w{int(words ** rng.random())}" for _ in range(rng.randrange(25)))
        for _ in range(lines)
    ]


def train_small(texts, order, **options):
    """Train on a text so small that the remark on fallback discounts is to be expected."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the text is too small")
        return nk.LanguageModel.train(texts, order, **options)


def counter(sentences, orders):
    return Counter(
        tuple(tokens[at : at + n])
        for tokens in sentences
        for n in orders
        for at in range(len(tokens) - n + 1)
    )


class KneserNey:
    """Interpolated modified Kneser-Ney, straight from its formulas."""

    def __init__(self, sentences, order, prune=None):
        raw = counter([["<s>", *tokens, "</s>"] for tokens in sentences], range(1, order + 1))
        before = Counter(ngram[1:] for ngram in raw)
        self.adjusted = {
            ngram: count if len(ngram) == order or ngram[0] == "<s>" else before[ngram]
            for ngram, count in raw.items()
            if ngram != ("<s>",)
        }
        prune = prune or [0] * order
        self.kept = {ngram for ngram in raw if raw[ngram] > prune[len(ngram) - 1]}
        self.kept |= {("<unk>",), ("<s>",), ("</s>",)}
        self.words = sorted(g[0] for g in self.kept if len(g) == 1 and g != ("<s>",))
        self.discounts = {n: self._discounts(n) for n in range(1, order + 1)}
        self.following = defaultdict(list)
        for ngram in self.adjusted:
            self.following[ngram[:-1]].append(ngram)

    def _discounts(self, n):
        t = Counter(count for ngram, count in self.adjusted.items() if len(ngram) == n)
        if t[1] and t[2] and t[3]:
            y = t[1] / (t[1] + 2 * t[2])
            found = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
            if min(found) > 1e-9:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def _own(self, ngram):
        count = self.adjusted.get(ngram, 0) if ngram in self.kept else 0
        return count and count - self.discounts[len(ngram)][min(count, 3)]

    def prob(self, word, context):
        lower = self.prob(word, context[1:]) if context else 1 / len(self.words)
        if context not in self.following:
            return lower
        total = sum(self.adjusted[ngram] for ngram in self.following[context])
        left_over = total - sum(map(self._own, self.following[context]))
        return (self._own((*context, word)) + left_over * lower) / total

    def score(self, tokens):
        known = ["<s>", *(token if token in self.words else "<unk>" for token in tokens), "</s>"]
        return sum(math.log10(self.prob(known[i], tuple(known[:i]))) for i in range(1, len(known)))


def parse_arpa(text):
    """Each n-gram's log probability and back-off weight."""
    entries, n = {}, 0
    for line in text.rpartition("\\data\\")[2].split("\n"):
        if heading := re.fullmatch(r"\\(\d+)-grams:", line.strip()):
            n = int(heading[1])
        elif n and len(fields := line.split()) > n:
            entries[tuple(fields[1 : n + 1])] = float(fields[0]), float([*fields, 0][n + 1])
    return entries


def back_off_score(entries, tokens):
    def log_prob(ngram):
        if ngram in entries:
            return min(entries[ngram][0], 0)
        if len(ngram) == 1:
            return entries.get(("<unk>",), [-100])[0]
        return entries.get(ngram[:-1], [0, 0])[1] + log_prob(ngram[1:])

    known = ["<s>", *(token if (token,) in entries else "<unk>" for token in tokens), "</s>"]
    order = max(map(len, entries))
    return sum(log_prob(tuple(known[: i + 1][-order:])) for i in range(1, len(known)))


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n", **dialect).writerows(rows)
    return stream.getvalue()


def pairs(docs):
    return list(zip(docs, docs.labels, strict=True))


class Textbook:
    """The other smoothers, straight from their formulas."""

    def __init__(self, sentences, order):
        self.order = order
        self.counts = counter(
            [["<s>", *tokens, "</s>"] for tokens in sentences], range(1, order + 1)
        )
        del self.counts["<s>",]
        self.words = sorted({ngram[-1] for ngram in self.counts} | {"<unk>"})
        self.after = defaultdict(Counter)
        for ngram, count in self.counts.items():
            self.after[ngram[:-1]][ngram[-1]] = count

    def prob(self, smoothing, word, context):
        after, size = self.after[context], len(self.words)
        c, total, types = after[word], after.total(), len(after)
        if smoothing == "add-k":
            return (c + 0.5) / (total + 0.5 * size)
        lower = self.prob(smoothing, word, context[1:]) if context else 1 / size
        if smoothing == "stupid-backoff":
            return c / total if c else 0.4 * (lower if context else 1 / total)
        if not total:
            return lower
        if smoothing == "katz":  # with the fallback discount
            unseen = [other for other in self.words if other not in after]
            if not unseen:
                return (
                    (c - 0.5) / (total - 0.5 * types)
                    if context
                    else (c - 0.5 + 0.5 * types * lower) / total
                )
            below = sum(self.prob("katz", w, context[1:]) if context else 1 / size for w in unseen)
            return (c - 0.5) / total if c else 0.5 * types / total * lower / below
        share = 0.5 if context else 0.9
        return {
            "mle": c / total,
            "interpolated": share * c / total + (1 - share) * lower,
            "witten-bell": (c + types * lower) / (total + types),
            "absolute": (max(c - 0.75, 0) + 0.75 * types * lower) / total,
        }[smoothing]

    def probs(self, smoothing, tokens):
        known = ["<s>", *(token if token in self.words else "<unk>" for token in tokens), "</s>"]
        return [
            self.prob(smoothing, known[at], tuple(known[max(at - self.order + 1, 0) : at]))
            for at in range(1, len(known))
        ]


def assert_proper(lm, contexts):
    for context in contexts:
        probs = [lm.prob(word, context) for word in [*lm.vocabulary, "<unk>", "</s>"]]
        assert math.isclose(sum(probs), 1, abs_tol=1e-4), context


def topical(count, classes):
    """Made-up texts, and labels of unequal shares. A fifth of the words lean towards the label."""
    chance = np.random.default_rng(0)
    words = np.array(["".join(chance.choice([*"abcdefgh"], 4)) for _ in range(40 * classes)])
    labels = chance.choice(
        classes, count, p=np.arange(2, classes + 2) / np.arange(2, classes + 2).sum()
    )
    texts = []
    for label in labels:
        anywhere = chance.integers(len(words), size=chance.integers(3, 20))
        leaning = chance.random(len(anywhere)) < 0.2
        texts.append(" ".join(words[np.where(leaning, anywhere % 20 + 40 * label, anywhere)]))
    return np.array(texts, object), labels
