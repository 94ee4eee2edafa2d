"""The network, written once: training, the GPU and the ONNX export all use it."""

from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from classifiers.bert import files
from classifiers.bert.heads import HEADS
from classifiers.bert.int8 import float_weights


class Network(nn.Module):
    """A transformers encoder, mean-pooled, under the joke, sarcasm and sensitive heads."""

    def __init__(self, body: nn.Module, width: int, heads: int = len(HEADS)) -> None:
        super().__init__()
        self.body = body
        self.heads = nn.Linear(width, heads)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return each text's logits and its meaning, the vector that the heads read."""
        hidden = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        share = (mask / mask.sum(1, keepdim=True)).to(hidden.dtype)
        meaning = torch.bmm(share[:, None], hidden)[:, 0]
        return self.heads(meaning), meaning


def load_network(folder: Path) -> Network:
    """Rebuild the torch network from the ONNX file, where its weights are stored once."""
    config = BertConfig.from_json_file(folder / files.CONFIG)
    stored = onnx.load(folder / files.ENCODER).graph.initializer
    weights = float_weights({part.name: torch.tensor(to_array(part)) for part in stored})
    body = BertModel(config, add_pooling_layer=False)
    network = Network(body, config.hidden_size, len(weights["heads.bias"]))
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    return network
