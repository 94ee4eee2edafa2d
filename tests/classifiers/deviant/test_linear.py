import numpy as np
import pytest

from classifiers.deviant.linear import Feature, LinearModel
from classifiers.verdict import Reason

MODEL = LinearModel(
    [Feature("long", "short"), Feature("a name", "no name"), Feature("odd", "even")],
    weights=np.array([-0.5, -3.0, 0.0]),
    bias=1.0,
    typical=np.array([10.0, 0.25, 0.5]),
)


def test_reasons_say_what_is_true_of_the_text_strongest_first():
    assert MODEL.reasons(np.array([6.0, 1, 1])) == (Reason("a name", -2.25), Reason("short", 2.0))


def test_a_saved_model_gives_the_same_probabilities_without_overflow(tmp_path):
    MODEL.save(tmp_path / "model.json")
    loaded = LinearModel.load(tmp_path / "model.json")
    with np.errstate(over="raise"):
        scores = loaded.probabilities(np.array([[2.0, 0, 0], [0, 0, 0], [4000, 0, 0]]))
    assert scores == pytest.approx([0.5, 1 / (1 + np.exp(-1)), 0])
    assert list(loaded.features) == list(MODEL.features)
