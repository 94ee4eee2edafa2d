"""MetaCost (Domingos, 1999): makes any probabilistic classifier cost-sensitive."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class MetaCost(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Bag, estimate probabilities, relabel each row by least expected cost, and refit.

    `costs[i][j]` is the cost of predicting class `j` for a row of class `i`; by default every
    error costs 1. Fitting leaves the new labels in `labels_` and the final model in `estimator_`.
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        costs: ArrayLike | None = None,
        n_estimators: int = 10,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.costs = costs
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Relabel the training rows and fit one model to the new labels."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        classes = len(self.classes_)
        costs = 1 - np.eye(classes) if self.costs is None else np.asarray(self.costs)
        if costs.shape != (classes, classes):
            raise ValueError(f"costs must be {classes} by {classes}, not {costs.shape}.")
        # BaggingClassifier would resample by weights, which a wrapped pipeline ignores.
        bags = check_random_state(self.random_state).choice(len(y), (self.n_estimators, len(y)))
        votes = [self._probabilities(self._fitted(X[bag], y[bag]), X) for bag in bags]
        expected_costs = np.mean(votes, axis=0) @ costs
        self.labels_ = self.classes_[expected_costs.argmin(axis=1)]
        self.estimator_ = self._fitted(X, self.labels_)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the refitted model's probabilities; a class relabelled away gets 0."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return self._probabilities(self.estimator_, X)

    def predict(self, X: Any) -> Any:
        """Return the likeliest class: the costs are already in the model."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = get_tags(self.estimator).input_tags.sparse
        return tags

    def _fitted(self, X: Any, y: Any) -> BaseEstimator:
        # Steep costs can leave a single class, which most estimators refuse to fit.
        model = clone(self.estimator) if len(set(y)) > 1 else DummyClassifier()
        return model.fit(X, y)

    def _probabilities(self, model: BaseEstimator, X: Any) -> NDArray[np.float64]:
        probabilities = np.zeros((X.shape[0], len(self.classes_)))
        probabilities[:, np.searchsorted(self.classes_, model.classes_)] = model.predict_proba(X)
        return probabilities
