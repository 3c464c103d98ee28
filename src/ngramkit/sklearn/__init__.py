"""scikit-learn's text vectorizers on ngramkit's engine: change the import, and nothing else."""

from ngramkit.sklearn.vectorizers import Bm25Vectorizer, CountVectorizer, TfidfVectorizer

__all__ = ["Bm25Vectorizer", "CountVectorizer", "TfidfVectorizer"]
