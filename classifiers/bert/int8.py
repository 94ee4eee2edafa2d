"""The 8-bit layers in which the bundled networks are stored.

Activations are scaled by fixed, calibrated steps, so a score never depends on its batch.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

WEIGHT_LIMIT = 63
"""Seven bits, because processors without VNNI saturate on eight and would score differently."""
SMOOTHING = 0.78
"""How much of each input channel's range is moved into the weights, to tame outliers."""


class Int8Linear(nn.Module):
    """A linear layer for export: it runs only as ONNX Runtime's integer operators."""

    gain: Tensor
    codes: Tensor
    steps: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, lowest: Tensor, highest: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach().T
        reach = torch.maximum(highest, -lowest).clamp(min=1e-3)
        gain = weight.abs().amax(1) ** (1 - SMOOTHING) / reach**SMOOTHING
        low, high = (lowest * gain).min().clamp(max=0), (highest * gain).max()
        gain *= 255 / (high - low)
        self.zero = int((255 * -low / (high - low)).round())
        scaled = weight / gain[:, None]
        steps = scaled.abs().amax(0) / WEIGHT_LIMIT
        self.register_buffer("gain", gain)
        self.register_buffer("codes", (scaled / steps).round().to(torch.int8).contiguous())
        self.register_buffer("steps", steps)
        self.register_buffer("bias", layer.bias.detach())

    def forward(self, inputs: Tensor) -> Tensor:
        """Emit the operators."""
        one, zero = torch.tensor(1.0), torch.tensor(self.zero, dtype=torch.uint8)
        # The last ONNX Runtime for Intel Macs lacks the standard operator at this opset.
        quantised = torch.onnx.ops.symbolic(
            "com.microsoft::QuantizeLinear",
            (inputs * self.gain, one, zero),
            dtype=zero.dtype,
            shape=inputs.shape,
            version=1,
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (quantised, self.codes, one, self.steps, zero, None, self.bias),
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.bias)),
            version=1,
        )


class Int8Embedding(nn.Module):
    """A table of word vectors, each with its own step."""

    codes: Tensor
    steps: Tensor

    def __init__(self, table: nn.Module) -> None:
        super().__init__()
        vectors = table.get_parameter("weight").detach()
        steps = vectors.abs().amax(1, keepdim=True).clamp(min=1e-6) / 127
        self.register_buffer("codes", (vectors / steps).round().to(torch.int8))
        self.register_buffer("steps", steps)

    def forward(self, ids: Tensor) -> Tensor:
        """Look the words up."""
        codes, steps = (nn.functional.embedding(ids, table) for table in (self.codes, self.steps))
        return codes.float() * steps


def float_weights(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Add a plain `weight` for each 8-bit layer in a state dict."""
    weights = dict(stored)
    for layer in (name.removesuffix(".codes") for name in stored if name.endswith(".codes")):
        weight = stored[f"{layer}.codes"] * stored[f"{layer}.steps"]
        gain = stored.get(f"{layer}.gain")
        weights[f"{layer}.weight"] = weight if gain is None else weight.T * gain
    return weights
