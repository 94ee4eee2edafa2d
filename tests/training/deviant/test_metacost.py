import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from training.deviant.metacost import MetaCost

# Unit Gaussians at -1 and +1, so the true log-odds of a joke at x are 2x.
LABELS = np.repeat(["chat", "joke"], 4000)
POINTS = np.random.default_rng(0).normal(np.where(LABELS == "joke", 1, -1))[:, None]


@parametrize_with_checks([MetaCost(DecisionTreeClassifier(random_state=0), n_estimators=3)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cost", [1, 10, 100])
def test_rows_are_relabelled_at_the_boundary_of_least_cost(cost):
    model = MetaCost(GaussianNB(), [[0, cost], [1, 0]], random_state=0).fit(POINTS, LABELS)
    assert POINTS[model.labels_ == "joke"].min() == pytest.approx(np.log(cost) / 2, abs=0.15)
    boundary = np.log(cost) / 2
    assert list(model.predict([[boundary - 0.4], [boundary + 0.4]])) == ["chat", "joke"]


def test_bagging_removes_a_stray_label_that_one_model_would_memorise():
    points, labels = np.arange(20.0)[:, None], np.repeat([0, 1], 10)
    labels[4] = 1
    model = MetaCost(KNeighborsClassifier(1), [[0, 10], [1, 0]], 30, random_state=0)
    assert model.fit(points, labels).labels_[4] == 0


def test_a_cost_that_rules_out_one_class_leaves_a_model_that_never_predicts_it():
    model = MetaCost(LogisticRegression(), [[0, 1e12], [1, 0]], 2, 0).fit(POINTS, LABELS)
    assert model.predict_proba([[9.0]]).tolist() == [[1, 0]]


def test_costs_must_match_the_classes():
    with pytest.raises(ValueError, match="2 by 2"):
        MetaCost(GaussianNB(), [0, 100]).fit(POINTS, LABELS)
