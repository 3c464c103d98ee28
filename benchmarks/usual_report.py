"""The second and third part of the report, as one would write them with scikit-learn."""

import sys

import matplotlib
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import ConfusionMatrixDisplay
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

matplotlib.use("agg")
import matplotlib.pyplot as plt

source, folder = sys.argv[1:]
table = pd.read_csv(source, names=["label", "text"], encoding="cp1252")
texts, labels = table["text"].to_numpy(), table["label"].to_numpy()
classes, orders = np.unique(labels), (1, 2, 3)

for n in orders:
    vectorizer = CountVectorizer(ngram_range=(n, n))
    matrix, names = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
    total = matrix.sum(axis=0).A1
    figure, panels = plt.subplots(len(classes), 2, figsize=(12, 10), layout="constrained")
    for label, pair in zip(classes, panels, strict=True):
        own = matrix[labels == label].sum(axis=0).A1
        here, rest = own + total, 2 * total - own
        odds = np.log(here / (here.sum() - here)) - np.log(rest / (rest.sum() - rest))
        for panel, scores in zip(pair, (own, odds / np.sqrt(1 / here + 1 / rest)), strict=True):
            best = scores.argsort()[-10:]
            panel.barh(names[best], scores[best])
            panel.set_title(label)
    figure.savefig(f"{folder}/top{n}.png")

folds = [*StratifiedKFold(5, shuffle=True, random_state=0).split(texts, labels)]
models = {
    (name, n): make_pipeline(vectorizer(ngram_range=(1, n)), learner())
    for name, vectorizer, learner in [
        ("linear", TfidfVectorizer, LinearSVC),
        ("bayes", CountVectorizer, MultinomialNB),
    ]
    for n in orders
}
said = {key: cross_val_predict(model, texts, labels, cv=folds) for key, model in models.items()}
perplexities = {}
for n in orders:  # Language models, with add-one smoothing: one a class, and one of all texts
    model = make_pipeline(CountVectorizer(ngram_range=(n, n)), MultinomialNB())
    said["language-model", n] = cross_val_predict(model, texts, labels, cv=folds)
    vectorizer = CountVectorizer(ngram_range=(n, n))
    counts = vectorizer.fit_transform(texts[folds[0][0]]).sum(axis=0).A1 + 1
    held_out = vectorizer.transform(texts[folds[0][1]]).sum(axis=0).A1
    perplexities[n] = np.exp(-held_out @ np.log(counts / counts.sum()) / held_out.sum())

accuracy = {key: np.mean(own == labels) for key, own in said.items()}
best = max(accuracy, key=accuracy.get)
figure, panels = plt.subplots(1, 3, figsize=(14, 4), layout="constrained")
panels[0].barh([*map(str, accuracy)], accuracy.values())
panels[0].axvline(table["label"].value_counts(normalize=True).max())
ConfusionMatrixDisplay.from_predictions(labels, said[best], ax=panels[1])
panels[2].bar(perplexities.keys(), perplexities.values())
figure.savefig(f"{folder}/accuracy.png")

model = models["linear", best[1]].fit(texts, labels)
print(model[0].get_feature_names_out()[model[1].coef_.argsort()[:, -8:]])
sureness = model.decision_function(texts).max(axis=1) * (said[best] != labels)
print(texts[sureness.argsort()[-12:]])
