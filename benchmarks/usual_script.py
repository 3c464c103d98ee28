"""The top 1- to 3-grams of each label, as people write it with pandas, NLTK and Counter.

Usage: usual_script.py treebank|regex FILE [CHART]
"""

import sys
from collections import Counter

import pandas as pd
from nltk import RegexpTokenizer, ngrams, word_tokenize


def treebank(text: str) -> list[str]:
    # Without `preserve_line` it is slower still, and needs a download.
    return [token for token in word_tokenize(text, preserve_line=True) if token.isalnum()]


def main(tokenizer: str, path: str, chart: str | None = None) -> None:
    tokenize = treebank if tokenizer == "treebank" else RegexpTokenizer(r"\w+").tokenize
    headerless = {"header": None, "names": ["label", "text"], "encoding": "latin-1"}
    table = pd.read_csv(path, **headerless if path.endswith("all-data.csv") else {})
    counters = {label: {n: Counter() for n in (1, 2, 3)} for label in table["label"].unique()}
    for label, text in zip(table["label"], table["text"], strict=True):
        tokens = tokenize(text.lower())
        for n, counter in counters[label].items():
            counter.update(ngrams(tokens, n))
    tops = {
        f"{label}, {n}-grams": counter.most_common(20)
        for label, own in counters.items()
        for n, counter in own.items()
    }
    print(tops)
    if chart:
        from matplotlib import pyplot

        figure, panels = pyplot.subplots(len(counters), 3, figsize=(15, 15), layout="tight")
        for panel, (title, top) in zip(panels.flat, tops.items(), strict=True):
            panel.barh([" ".join(ngram) for ngram, _ in top], [count for _, count in top])
            panel.set_title(title)
        figure.savefig(chart)


if __name__ == "__main__":
    main(*sys.argv[1:])
