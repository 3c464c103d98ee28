"""The public labelled sets, and the folds that they are measured on."""

from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

import ngramkit as nk

# The accuracy that the default classifier must reach
TARGETS = {"PhraseBank": 0.802, "SMS": 0.993, "MR": 0.807, "AG News": 0.898, "TREC": 0.910}

_TREC_TEST = 500


def labelled(data: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Texts and labels. TREC's test questions come last."""
    if name == "TREC":
        lines = list(nk.read(data / "trec" / "TREC.train", data / "trec" / "TREC.test"))
        texts = [line.partition(" ")[2] for line in lines]
        return np.array(texts, object), np.array([line.partition(":")[0] for line in lines])
    files, options = {
        "PhraseBank": (["phrasebank/all-data.csv"], {}),
        "SMS": (["sms/SMSSpamCollection"], {}),
        "MR": (["mr/rt-polarity.pos", "mr/rt-polarity.neg"], {}),
        "AG News": (["ag_news/test.csv"], {"text": [2, 3], "label": 1}),
    }[name]
    documents = nk.read(*(data / file for file in files), **options)
    return np.array(list(documents), object), np.array(documents.labels)


def folds(name: str, labels: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    if name == "TREC":
        return [tuple(np.split(np.arange(len(labels)), [-_TREC_TEST]))]
    return list(StratifiedKFold(10, shuffle=True, random_state=0).split(labels, labels))
