"""Runs an exported network on the CPU."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.bert.batches import Floats, Ids, Tokens, run_in_batches
from classifiers.errors import UserError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

TOKENS_PER_BATCH = 256
"""Small enough that a batch's activations stay in the processor's cache."""
MAX_THREADS = 8

# ONNX Runtime reports usage to Microsoft unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def open_session(path: Path) -> "InferenceSession":
    """Load a graph to run on the calling thread, with telemetry off."""
    import onnxruntime

    _set_up_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Patterns are kept for every shape seen, and chat comes in every shape.
    options.enable_mem_pattern = False
    # An arena never shrinks, so all sessions share one, and their weights stay out of it.
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    try:
        return onnxruntime.InferenceSession(
            path,
            options,
            providers=["CPUExecutionProvider"],
            # The fused operator is three times slower than the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
    except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented:
        raise UserError(
            f"{path} uses an operator that ONNX Runtime {onnxruntime.__version__} lacks. "
            "Upgrade onnxruntime, or rebuild the folder with `twss-bot train all`."
        ) from None


@cache
def _set_up_runtime() -> None:
    import onnxruntime

    # Older releases for Windows do not read the variable.
    onnxruntime.disable_telemetry_events()
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def usable_cores() -> int:
    """Count the cores that this process may run on, which can be fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class OnnxRunner:
    """One thread per batch, which beats splitting each batch, and idles without spinning."""

    def __init__(self, path: Path, tokens_per_batch: int = TOKENS_PER_BATCH) -> None:
        self._session = open_session(path)
        self._budget = tokens_per_batch
        self._threads = ThreadPoolExecutor(min(usable_cores(), MAX_THREADS), "onnx")

    def run(self, tokens: Tokens) -> list[Floats]:
        """Return each output of the network, with one row per token list."""
        return run_in_batches(self._step, tokens, self._budget, mapper=self._threads.map)

    def _step(self, ids: Ids, mask: Ids) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, {"ids": ids, "mask": mask})
        return outputs
