"""A learned model as the first release stores it in the database."""

from pathlib import Path

from bot.learning.model import LearnedModel
from classifiers.verdict import Detector


def test_it_opens_whole():
    blob = Path(__file__).with_name("format-1.safetensors").read_bytes()
    learned = LearnedModel.from_stored("e1b2a72f49b9", blob)
    assert learned.versions == {Detector.TWSS: "e1b2a72f49b9"}
    assert learned.weights[Detector.TWSS].tolist() == [0.5, -1.25, 2.0]
    assert learned.held_out == {Detector.TWSS: {"1 7": 0.25}}
    assert learned.examples == {Detector.SARCASM: {"Oh, lovely": True}}
