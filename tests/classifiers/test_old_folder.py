"""A model folder in the first format, trained on the toy world. Later versions must read it all."""

from pathlib import Path

import pytest

from classifiers.adaptation.reference import Reference
from classifiers.bert.network import load_network
from classifiers.core import Classifier
from classifiers.deviant.model import PaperScorer

FOLDER = Path(__file__).with_name("format-1")
TEXTS = ["it is so big and you push rod", "the old door closed on friday"]


def test_it_scores_as_it_did():
    joke, plain = Classifier.load("cpu", str(FOLDER)).classify(TEXTS)
    assert (joke.twss, plain.twss) == pytest.approx((0.999, 0.003), abs=0.002)
    assert joke.reasons[0].feature == "reads like a set-up"


def test_its_other_parts_open():
    (joke, _), (plain, _) = PaperScorer.load(FOLDER).score(TEXTS)
    assert plain < 0.5 < joke
    assert load_network(FOLDER).heads.in_features == 16
    assert Reference.load(FOLDER).vectors.shape[1] == 247
