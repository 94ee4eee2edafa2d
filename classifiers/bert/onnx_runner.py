"""Runs an exported network on the CPU."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnxruntime

from classifiers.bert.batches import Floats, Ids, Tokens, run_in_batches

TOKENS_PER_BATCH = 256
"""Small enough that a batch's activations stay in the processor's cache."""
MAX_THREADS = 8


class OnnxRunner:
    """One thread per batch, which beats splitting each batch, and idles without spinning."""

    def __init__(self, path: Path, tokens_per_batch: int = TOKENS_PER_BATCH) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # Patterns are kept for every shape seen, and chat comes in every shape.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            path,
            options,
            providers=["CPUExecutionProvider"],
            # The fused operator is three times slower than the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        self._budget = tokens_per_batch
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS), "onnx")

    def run(self, tokens: Tokens) -> list[Floats]:
        """Return each output of the network, with one row per token list."""
        return run_in_batches(self._step, tokens, self._budget, mapper=self._threads.map)

    def _step(self, ids: Ids, mask: Ids) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, {"ids": ids, "mask": mask})
        return outputs
