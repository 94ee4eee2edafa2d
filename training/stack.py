"""The SVM that decides on the joke, from DEviaNT's features and the encoder's logit."""

from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.svm import LinearSVC

from classifiers.calibration import Scores
from training.data import DataFolder
from training.deviant.train import out_of_fold_features
from training.encoder.stages import OutOfFold

LOWEST_LOGIT = -3.5
"""The SVM only ever judges plausible texts, so it is fitted on those."""
REGULARISATION = 1e-4
SOURCE_WEIGHTS = {"joke": 0.5, "twss": 0.375, "chat": 0.125}
"""Chat counts least: it was picked for fooling the encoder, so it is unlike chat at large."""
ENCODER_EMPHASIS = 100.0
"""Scaling the logit up frees its weight from the penalty, so only the paper's features shrink."""


def stacked_weights(data: DataFolder, bundle: Path, folds: OutOfFold, seed: int) -> Scores:
    """Return one weight per column of `STACKED_FEATURES`. Both kinds of input are out of fold."""
    grades = np.array([example.known["joke"] for example in folds.examples])
    is_joke = grades == 1
    sources = np.where(is_joke, "joke", [example.source for example in folds.examples])
    # Only a row that is plainly one thing or the other is evidence.
    usable = np.flatnonzero((is_joke | (grades < 0.2)) & (folds.joke_logits > LOWEST_LOGIT))
    features = out_of_fold_features(data, bundle, [folds.examples[at].text for at in usable], seed)
    return fit_weights(
        np.column_stack([features, folds.joke_logits[usable]]), sources[usable], seed
    )


def fit_weights(rows: Scores, sources: np.ndarray, seed: int) -> Scores:
    """Fit a linear SVM, and return its weights for unscaled rows."""
    spread = np.where(rows.std(0) > 0, rows.std(0), 1)
    spread[-1] /= ENCODER_EMPHASIS
    counts = Counter(sources)
    row_weights = [len(rows) * SOURCE_WEIGHTS[source] / counts[source] for source in sources]
    svm = LinearSVC(C=REGULARISATION, random_state=seed)
    svm.fit((rows - rows.mean(0)) / spread, sources == "joke", row_weights)
    weights: Scores = svm.coef_[0] / spread
    return weights
