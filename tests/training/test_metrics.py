import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from training import metrics

# Few distinct values, so that ties are common.
scores = st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=1, max_size=30).map(np.array)


@settings(max_examples=30)
@given(scores, scores)
def test_metrics_agree_with_scikit_learn(positives, negatives):
    labels = np.repeat([1, 0], [len(positives), len(negatives)])
    both = np.concatenate([positives, negatives])
    weights = np.where(labels, 262 / len(positives), 20_700 / len(negatives))
    expected = {
        metrics.average_precision: reference.average_precision_score(
            labels, both, sample_weight=weights
        ),
        metrics.auc: reference.roc_auc_score(labels, both),
        metrics.accuracy: reference.accuracy_score(labels, both > 0.5),
        metrics.precision: reference.precision_score(labels, both > 0.5, zero_division=0),
        metrics.recall: reference.recall_score(labels, both > 0.5),
        metrics.f1: reference.f1_score(labels, both > 0.5),
        metrics.macro_f1: reference.f1_score(labels, both > 0.5, average="macro"),
    }
    for metric, value in expected.items():
        assert metric(*metrics.by_label(both, labels)) == pytest.approx(value)


@pytest.mark.parametrize(("wrong", "recall"), [(7, 20 / 262), (9, 0)])
def test_recall_at_the_papers_precision(wrong, recall):
    jokes = np.repeat([1.0, 0.0], [20, 242])
    others = np.repeat([1.0, 0.0], [wrong, 20_700 - wrong])
    assert metrics.recall_at_paper_precision(jokes, others) == pytest.approx(recall)


def test_recall_at_one_in_a_thousand_lets_two_of_two_thousand_pass():
    chat = np.arange(2000.0)
    assert metrics.recall_at_rate(np.array([5.0, 1997, 1997.5, 3000]), chat) == 0.5


def test_bootstrap_is_seeded_and_matches_the_binomial_interval():
    positives, negatives = np.repeat([1, 0], [160, 40]), np.repeat([1, 0], [40, 160])
    estimate = metrics.bootstrap(metrics.accuracy, positives, negatives, seed=1)
    assert estimate == metrics.bootstrap(metrics.accuracy, positives, negatives, seed=1)
    assert (estimate.low, estimate.value, estimate.high) == pytest.approx(
        (0.761, 0.8, 0.839), abs=0.005
    )
