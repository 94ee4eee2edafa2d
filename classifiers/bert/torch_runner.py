"""Runs a network on torch: in half precision on a GPU, in batches that shrink to fit."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from classifiers.bert.batches import Floats, Ids, Tokens, run_in_batches

GPU_TOKENS_PER_BATCH = 32_768
CPU_TOKENS_PER_BATCH = 1024


class TorchRunner:
    """Wraps a module that takes ids and a mask, and returns a tuple of tensors."""

    def __init__(self, network: nn.Module, device: torch.device, padding: int = 0) -> None:
        on_cpu = device.type == "cpu"
        self.network = network.to(device, torch.float32 if on_cpu else torch.float16).eval()
        self.tokens_per_batch = CPU_TOKENS_PER_BATCH if on_cpu else GPU_TOKENS_PER_BATCH
        self._device, self._padding = device, padding

    def run(self, tokens: Tokens) -> list[Floats]:
        """Return each output of the network, with one row per token list."""
        while True:
            try:
                return run_in_batches(
                    self._step, tokens, self.tokens_per_batch, padding=self._padding
                )
            # Apple's MPS raises a plain RuntimeError, where CUDA raises a subclass.
            except RuntimeError as error:
                if "out of memory" not in str(error) or self.tokens_per_batch == 1:
                    raise
                self.tokens_per_batch //= 2

    @torch.inference_mode()
    def _step(self, ids: Ids, mask: Ids) -> list[Floats]:
        inputs = (torch.from_numpy(array).to(self._device) for array in (ids, mask))
        outputs: Sequence[Tensor] = self.network(*inputs)
        return [output.float().cpu().numpy() for output in outputs]
