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
GROUP_WEIGHTS = {"jokes": 0.25, "twss": 0.25, "chat set-ups": 0.25, "chat": 0.25}
"""The joke site and real chat count equally, and so do positives and negatives."""
ENCODER_EMPHASIS = 100.0
"""Scaling the logit up frees its weight from the penalty, so only the paper's features shrink."""


def stacked_weights(data: DataFolder, bundle: Path, folds: OutOfFold, seed: int) -> Scores:
    """Return one weight per column of `STACKED_FEATURES`. Both kinds of input are out of fold."""
    grades = np.array([example.known["joke"] for example in folds.examples])
    is_joke = grades > 0.5
    sources = np.array([example.source for example in folds.examples])
    groups = np.where(is_joke & (sources == "chat"), "chat set-ups", sources)
    # Only a row that is plainly one thing or the other is evidence.
    usable = np.flatnonzero((is_joke | (grades < 0.2)) & (folds.joke_logits > LOWEST_LOGIT))
    features = out_of_fold_features(data, bundle, [folds.examples[at].text for at in usable], seed)
    rows = np.column_stack([features, folds.joke_logits[usable]])
    return fit_weights(rows, is_joke[usable], groups[usable], seed)


def fit_weights(rows: Scores, is_joke: np.ndarray, groups: np.ndarray, seed: int) -> Scores:
    """Fit a linear SVM, and return its weights for unscaled rows."""
    spread = np.where(rows.std(0) > 0, rows.std(0), 1)
    spread[-1] /= ENCODER_EMPHASIS
    counts = Counter(groups)
    row_weights = [len(rows) * GROUP_WEIGHTS[group] / counts[group] for group in groups]
    svm = LinearSVC(C=REGULARISATION, random_state=seed)
    svm.fit((rows - rows.mean(0)) / spread, is_joke, row_weights)
    weights: Scores = svm.coef_[0] / spread
    return weights
