"""The paper's learner (section 3.4), and its conversion to a model that can be served."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from classifiers.deviant.linear import Feature, Floats, LinearModel
from training.deviant.metacost import MetaCost

# Rows are the truth and columns the prediction: a wrong joke costs a hundred missed ones.
PAPER_COSTS = ((0, 100), (1, 0))
BAGS = 50


class _MeasureScaler(StandardScaler):  # type: ignore[misc]
    """Scales measurements by their spread, and leaves yes-or-no features as they are.

    Scaled by its range instead, as in WEKA, one long row would flatten the length of all others.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        super().fit(X)
        self.scale_[np.isclose(self.var_, self.mean_ * (1 - self.mean_))] = 1
        return self


class _WholeSet:
    """A "split" that fits the logistic curve on the SVM's own training rows, as WEKA does."""

    def split(self, X: Any, *_: Any) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        yield np.arange(X.shape[0]), np.arange(X.shape[0])

    def get_n_splits(self, *_: Any) -> int:
        return 1


def logistic_svm(seed: int) -> CalibratedClassifierCV:
    """Return an SVM with WEKA's defaults, a linear kernel and C = 1, and logistic outputs."""
    svm = LinearSVC(C=1, loss="hinge", tol=0.1, max_iter=100_000, random_state=seed)
    return CalibratedClassifierCV(
        make_pipeline(_MeasureScaler(with_mean=False), svm), cv=_WholeSet()
    )


def with_metacost(estimator: BaseEstimator, seed: int) -> MetaCost:
    """Wrap a classifier in MetaCost at the paper's 100:1."""
    return MetaCost(estimator, PAPER_COSTS, BAGS, random_state=seed)


def deviant_svm(seed: int) -> MetaCost:
    """Return DEviaNT's learner: the SVM inside MetaCost."""
    return with_metacost(logistic_svm(seed), seed)


def svm_weights(fitted: CalibratedClassifierCV) -> Floats:
    """Return a fitted `logistic_svm`'s weights for unscaled features."""
    scaler, svm = fitted.calibrated_classifiers_[0].estimator
    return np.asarray(svm.coef_[0] / scaler.scale_)


def calibrated(
    features: Sequence[Feature], weights: Floats, bias: float, jokes: Floats, chat: Floats
) -> LinearModel:
    """Rescale a linear score into log-odds, with held-out jokes and chat weighted equally."""
    margins = np.concatenate([jokes, chat]) @ weights + bias
    labels = np.repeat([1, 0], [len(jokes), len(chat)])
    curve = LogisticRegression(class_weight="balanced").fit(margins[:, None], labels)
    slope, intercept = curve.coef_.item(), curve.intercept_.item()
    return LinearModel(features, weights * slope, bias * slope + intercept, chat.mean(axis=0))
