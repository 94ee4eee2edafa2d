import shutil

import numpy as np
import pytest

from classifiers.adaptation.adjustment import Adjustment
from classifiers.adaptation.reference import CHAT, REFERENCE_FILE, Reference
from classifiers.errors import UserError
from classifiers.verdict import Detector

TEXTS = [
    "The meeting moved to Tuesday",
    "It's too big, it won't fit",
    "My mum died last night",
    "🙂",
]


@pytest.fixture(scope="module")
def eager(classifier):
    weights = np.zeros(classifier.examine(TEXTS)[1].shape[1])
    weights[-1] = 100
    return Adjustment(dict.fromkeys(Detector, weights))


def test_no_adjustment_gets_past_the_guard_or_makes_a_joke_of_no_words(classifier, eager):
    verdicts = classifier.classify(TEXTS, [eager] * len(TEXTS))
    for detector in Detector:
        assert [each.fires(detector, 0.99) for each in verdicts] == [True, True, False, False]


def test_an_adjustment_touches_only_its_own_texts(classifier, eager):
    taught, *others = classifier.classify(TEXTS, [eager, None, None, None])
    assert taught.twss > 0.99 and others == classifier.classify(TEXTS[1:])


def test_adjustments_add_up_detector_by_detector():
    one = Adjustment({Detector.TWSS: np.ones(1), Detector.SARCASM: np.ones(1)})
    other = Adjustment({Detector.TWSS: np.ones(1)})
    assert (one + other).weights == (other + one).weights == {"twss": 2, "sarcasm": 1}


def test_the_bundled_reference_set_fits_the_bundled_models(classifier):
    reference = Reference.load(classifier.folder)
    assert reference.vectors.shape[1] == classifier.examine(TEXTS)[1].shape[1]
    for detector in Detector:
        for kind in (detector, CHAT):
            assert reference.rows(detector, kind, anchors=False).sum() > 100
    assert (classifier.folder / REFERENCE_FILE).stat().st_size < 3_000_000


def test_a_reference_set_that_is_damaged_or_for_other_models_is_refused(classifier, tmp_path):
    folder = shutil.copytree(classifier.folder, tmp_path / "models")
    manifest = classifier.manifest
    manifest.model_copy(update={"joke": manifest.sarcasm}).save(folder)
    with pytest.raises(UserError, match="made for other models"):
        Reference.load(folder)
    (folder / REFERENCE_FILE).write_bytes((folder / REFERENCE_FILE).read_bytes()[:5000])
    with pytest.raises(UserError, match="missing or damaged"):
        Reference.load(folder)
