"""Classifiers that learn from labelled posts. `ngrams`, `scorer` and `saved` run a saved model,
and need no scikit-learn."""
