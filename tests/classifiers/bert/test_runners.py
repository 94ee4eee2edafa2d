from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from classifiers.bert.batches import run_in_batches
from classifiers.bert.device import resolve_device
from classifiers.bert.encoder import MAX_TOKENS
from classifiers.bert.network import load_network
from classifiers.bert.torch_runner import TorchRunner
from classifiers.manifest import BUNDLED
from classifiers.verdict import Detector
from training.encoder.examples import written

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")),
    pytest.param("mps", marks=pytest.mark.skipif(not torch.mps.is_available(), reason="no MPS")),
]


class Cramped(torch.nn.Module):
    """Sums each row, and runs out of memory above a number of tokens."""

    def __init__(self, room):
        super().__init__()
        self.room = room

    def forward(self, ids, mask):
        if ids.numel() > self.room:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return ((ids * mask).sum(1),)


@given(
    st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=9), min_size=1), st.integers(9, 40)
)
def test_batches_keep_to_the_budget_and_the_order(tokens, budget):
    def step(ids, mask):
        assert ids.size <= budget
        return [(ids * mask).sum(1)]

    (sums,) = run_in_batches(step, tokens, budget, padding=7)
    assert sums.tolist() == [sum(row) for row in tokens]


def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing():
    runner = TorchRunner(Cramped(room=10), torch.device("cpu"))
    assert runner.run([[at, 1] for at in range(50)])[0].tolist() == list(range(1, 51))
    assert runner.tokens_per_batch <= 10


def test_a_single_text_that_cannot_fit_is_an_error():
    with pytest.raises(torch.OutOfMemoryError):
        TorchRunner(Cramped(room=1), torch.device("cpu")).run([[1, 2]])


def test_windows_cover_all_of_a_long_text(classifier):
    encoder = classifier.reader.encoder
    text = " ".join(map(str, range(200)))
    (windows,) = encoder.tokenise([text])
    assert max(map(len, windows)) == MAX_TOKENS
    assert set().union(*windows) == set(encoder.tokenizer.encode(text).ids)


@pytest.mark.parametrize("device", DEVICES)
def test_torch_decides_as_onnx_runtime_does(classifier, device):
    network = TorchRunner(load_network(BUNDLED), resolve_device(device))
    reader = replace(classifier.reader, encoder=replace(classifier.reader.encoder, network=network))
    texts = written("near_misses")[:1000] + written("sincere")[:950]
    texts += written("setups")[:25] + written("sarcastic")[:25]

    def decisions(model):
        thresholds = {each: model.default_threshold(each) for each in Detector}
        verdicts = model.classify(texts)
        return np.array([[one.fires(*each) for each in thresholds.items()] for one in verdicts])

    expected, found = decisions(classifier), decisions(replace(classifier, reader=reader))
    assert expected.any(0).all()
    assert (found == expected).mean() >= 0.999
