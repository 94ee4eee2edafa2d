import os
import subprocess
import sys

import onnx.parser
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from classifiers.bert.batches import run_in_batches
from classifiers.bert.encoder import MAX_TOKENS
from classifiers.bert.onnx_runner import open_session, usable_cores
from classifiers.bert.torch_runner import TorchRunner
from classifiers.errors import UserError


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


def test_onnx_runtime_is_imported_with_its_telemetry_off():
    program = """
import os, sys
from classifiers.bert import onnx_runner
assert "onnxruntime" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    variables = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    subprocess.run([sys.executable, "-c", program], env=variables, check=True)


def test_only_the_cores_allowed_to_the_process_count(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {3, 4}, raising=False)
    assert usable_cores() == 2


def test_an_operator_that_the_runtime_lacks_is_a_clear_error(tmp_path):
    graph = """
        <ir_version: 8, opset_import: ["": 17]>
        g (bfloat16[1] x) => (bfloat16[1] y) { y = Exp(x) }
    """
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "new.onnx")
    with pytest.raises(UserError, match=r"new\.onnx uses an operator"):
        open_session(tmp_path / "new.onnx")
