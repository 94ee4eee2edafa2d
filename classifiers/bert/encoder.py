"""The bundled encoder, from text to logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from classifiers.bert import files
from classifiers.bert.batches import Floats, Runner
from classifiers.bert.device import CPU, choose_device, resolve_device
from classifiers.bert.onnx_runner import OnnxRunner

MAX_TOKENS = 64
WINDOW = MAX_TOKENS - 2
WINDOW_OVERLAP = 14

Windows = list[list[int]]
"""One text as token lists: several when it is long, so that the guard reads all of it."""


@dataclass(frozen=True)
class Encoder:
    """A tokenizer and the network that it feeds."""

    tokenizer: Tokenizer
    network: Runner

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> "Encoder":
        """Use ONNX Runtime on the CPU, and torch on a GPU."""
        tokenizer = Tokenizer.from_file(str(folder / files.TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if choose_device(device) == CPU:
            return cls(tokenizer, OnnxRunner(folder / files.ENCODER))
        # Only the gpu extra has torch and transformers.
        from classifiers.bert.network import load_network
        from classifiers.bert.torch_runner import TorchRunner

        return cls(tokenizer, TorchRunner(load_network(folder), resolve_device(device)))

    def tokenise(self, texts: Sequence[str]) -> list[Windows]:
        """Cut each text into overlapping windows."""
        first, last = self.tokenizer.encode("").ids
        encodings = self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [
            [
                [first, *ids[start : start + WINDOW], last]
                for start in range(0, max(1, len(ids) - WINDOW_OVERLAP), WINDOW - WINDOW_OVERLAP)
            ]
            for ids in (encoding.ids for encoding in encodings)
        ]

    def logits(self, texts: Sequence[str]) -> Floats:
        """Return one row of logits per text."""
        return read_windows(self.network, self.tokenise(texts))[0]


def read_windows(network: Runner, texts: Sequence[Windows]) -> list[Floats]:
    """Give each text the highest logits of its windows, and the other outputs of its last."""
    counts = np.fromiter(map(len, texts), np.int64, len(texts))
    ends = counts.cumsum()
    logits, *others = network.run([window for windows in texts for window in windows])
    return [np.maximum.reduceat(logits, ends - counts), *(other[ends - 1] for other in others)]
