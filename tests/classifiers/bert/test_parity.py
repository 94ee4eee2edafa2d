"""A GPU runs the encoder on torch in floats, and the CPU on ONNX Runtime in eight bits."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch

from classifiers.bert.device import resolve_device
from classifiers.bert.heads import GUARD
from classifiers.bert.network import load_network
from classifiers.bert.torch_runner import TorchRunner
from classifiers.calibration import logit, sigmoid
from classifiers.manifest import BUNDLED
from classifiers.parts import MessageParts
from classifiers.verdict import Detector

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")),
    pytest.param("mps", marks=pytest.mark.skipif(not torch.mps.is_available(), reason="no MPS")),
]
NEAR_TIE = 0.2
"""In log-odds from the threshold."""
# Model-written for this test, and combined here, so that no training file holds the sentences.
PARTS = {
    Detector.TWSS: (
        ["It's so thick", "That's much too long", "Yours is really stiff", "This crate is heavy"],
        ["and", "but", "so"],
        [
            "it barely goes in",
            "I need both hands for it",
            "I can't take any more",
            "we can wait",
        ],
        ["", "tonight", "back there"],
    ),
    Detector.SARCASM: (
        ["Oh wonderful,", "Wow, I just love", "Yay, exactly what I wanted,", "We have"],
        ["another", "one more", "a surprise"],
        ["tax form", "printer jam", "delayed tram", "fire drill"],
        ["at dawn", "on my day off, how thrilling", "this week"],
    ),
}


@pytest.fixture(scope="module", params=DEVICES)
def on_torch(request, classifier):
    network = TorchRunner(load_network(BUNDLED), resolve_device(request.param))
    encoder = replace(classifier.reader.encoder, network=network)
    return replace(classifier, reader=replace(classifier.reader, encoder=encoder))


@pytest.mark.parametrize("detector", Detector)
def test_torch_decides_as_onnx_runtime_does(classifier, on_torch, detector):
    texts = [" ".join(words) for words in itertools.product(*PARTS[detector])]
    threshold = classifier.default_threshold(detector)
    models = classifier, on_torch
    verdicts = [model.classify(texts) for model in models]
    margins = logit([[one.score(detector) for one in each] for each in verdicts]) - logit(threshold)
    fires = margins > 0
    positives = fires.any(0)
    drift = np.abs(margins[1] - margins[0])[positives]
    assert positives.sum() >= 20
    assert drift.mean() < 0.15
    assert drift.max() < 0.75
    # Rounding to eight bits may tip a near tie, and nothing else.
    assert np.abs(margins[0, fires[0] != fires[1]]).max(initial=0) < NEAR_TIE
    guards = [model.reader.read_briefly([*map(MessageParts.of, texts)]) for model in models]
    assert np.abs(sigmoid(guards[0]) - sigmoid(guards[1]))[:, GUARD].max() < 0.2
