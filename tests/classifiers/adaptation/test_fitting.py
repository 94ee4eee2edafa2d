import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import huber

from classifiers.adaptation.fitting import BEND, minimise_hinge


@pytest.mark.parametrize("ridge", [0.2, 1, 9])
def test_the_fit_finds_scipys_minimum(ridge):
    chance = np.random.default_rng(0)
    rows = chance.normal(0.1, 1, (1500, 20)).astype(np.float32)
    needs, weights = chance.normal(-1, 5, 1500), chance.random(1500)

    def loss(at):
        return weights @ huber(BEND, np.maximum(0, needs - rows @ at)) + ridge * at @ at / 2

    best = minimize(loss, np.zeros(20)).fun
    found = minimise_hinge(*(np.split(each, [200]) for each in (rows, needs, weights)), ridge)
    assert loss(found) == pytest.approx(best, rel=1e-3)
    assert loss(np.zeros(20)) > 1.03 * best
