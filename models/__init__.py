"""What a post means: campaigns, text, classifiers and shares. No Kafka, Faust or sockets.

The scikit-learn estimators below are imported when first used, as that takes a second.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .supervised.logistic import NbLogistic
    from .supervised.naive_bayes import NaiveBayes
    from .supervised.text_classifier import TextClassifier
    from .supervised.vectorizers import NgramVectorizer, PaperVectorizer

__all__ = ["NaiveBayes", "NbLogistic", "NgramVectorizer", "PaperVectorizer", "TextClassifier"]
_MODULES = {
    "NaiveBayes": "naive_bayes",
    "NbLogistic": "logistic",
    "NgramVectorizer": "vectorizers",
    "PaperVectorizer": "vectorizers",
    "TextClassifier": "text_classifier",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".supervised.{_MODULES[name]}", __name__), name)
