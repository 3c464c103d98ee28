"""A fast toolkit for n-grams: counts, language models, spelling, TF-IDF and classification."""

from importlib import import_module
from typing import TYPE_CHECKING

from ngramkit.errors import DataWarning, FormatError, InputError
from ngramkit.runtime import forking  # noqa: F401  It must see every fork.

if TYPE_CHECKING:
    from ngramkit.charts import plot
    from ngramkit.classify.classifier import Classifier
    from ngramkit.classify.evaluation import evaluate
    from ngramkit.classify.polarity import sentiment
    from ngramkit.counting.count import count
    from ngramkit.counting.counts import NgramCounts
    from ngramkit.counting.windows import ngrams
    from ngramkit.features.salience import keywords
    from ngramkit.lm.comparison import compare
    from ngramkit.lm.evaluation import Evaluation
    from ngramkit.lm.model import LanguageModel
    from ngramkit.loading import load
    from ngramkit.matching.grouping import group
    from ngramkit.matching.pairing import match
    from ngramkit.phrases.model import Phrases
    from ngramkit.reading.documents import Documents, read
    from ngramkit.reading.fetching import fetch
    from ngramkit.report.analysis import analyze
    from ngramkit.report.findings import Report
    from ngramkit.spelling.speller import Speller
    from ngramkit.text.tokenizer import Tokenizer
    from ngramkit.topic_models.discovery import topics

__version__ = "0.3.0"

__all__ = [
    "Classifier",
    "DataWarning",
    "Documents",
    "Evaluation",
    "FormatError",
    "InputError",
    "LanguageModel",
    "NgramCounts",
    "Phrases",
    "Report",
    "Speller",
    "Tokenizer",
    "analyze",
    "compare",
    "count",
    "evaluate",
    "fetch",
    "group",
    "keywords",
    "load",
    "match",
    "ngrams",
    "plot",
    "read",
    "sentiment",
    "topics",
]

# Importing Numba takes a good part of a second, so each name is imported at its first use.
_MODULE_OF = {
    "Classifier": "classify.classifier",
    "Documents": "reading.documents",
    "Evaluation": "lm.evaluation",
    "LanguageModel": "lm.model",
    "NgramCounts": "counting.counts",
    "Phrases": "phrases.model",
    "Report": "report.findings",
    "Speller": "spelling.speller",
    "Tokenizer": "text.tokenizer",
    "analyze": "report.analysis",
    "compare": "lm.comparison",
    "count": "counting.count",
    "evaluate": "classify.evaluation",
    "fetch": "reading.fetching",
    "group": "matching.grouping",
    "keywords": "features.salience",
    "load": "loading",
    "match": "matching.pairing",
    "ngrams": "counting.windows",
    "plot": "charts",
    "read": "reading.documents",
    "sentiment": "classify.polarity",
    "topics": "topic_models.discovery",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'ngramkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"ngramkit.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
