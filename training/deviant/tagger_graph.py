"""Exports stanza's network as the weightless ONNX graph that serves every folder's tagger.

Run `python -m training.deviant.tagger_graph` after changing the network.
"""

import io
import warnings
from types import SimpleNamespace
from typing import Any, cast
from unittest.mock import patch

import onnx
import torch
from stanza.models.common import char_model
from stanza.models.common.packed_lstm import PackedLSTM
from stanza.models.pos import model as pos_model
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from classifiers.deviant.tagger import GRAPH, PADDING
from training.deviant.tagger_network import SIZES, UNUSED_INPUTS, TaggerNetwork

OPSET = 17
_FREE_AXES = {"words": {1: "words"}, "spellings": {0: "words", 1: "letters"}, "tags": {1: "words"}}
_SIZED_BY_VOCABULARY = {
    "word_emb.weight": "known_words",
    "charmodel.char_emb.weight": "known_characters",
    "upos_clf.weight": "known_tags",
    "upos_clf.bias": "known_tags",
}


def export_graph() -> bytes:
    """Trace stanza's own forward pass on one sentence, with the weights as inputs.

    ONNX has no packed sequences. A lone sentence needs none. For its spellings, a `PackedSequence`
    holds a padded batch while tracing, with a mask in place of the batch sizes. That is exact,
    because the character LSTM runs forwards only.
    """
    network = _OneSentence(TaggerNetwork(SIZES, ["a"], ["a"], ["DT"]).module)
    # The exporter merges weights that are equal, and several start as zeros.
    for weight in network.parameters():
        nn.init.normal_(weight)
    file: Any = io.BytesIO()
    with (
        patch.multiple(
            pos_model,
            pack_padded_sequence=lambda batch, *_, **__: _sentence(batch[0]),
            pad_packed_sequence=lambda sentence, **_: (sentence.data.unsqueeze(0), None),
        ),
        patch.multiple(
            char_model,
            pack_padded_sequence=lambda padded, mask, **_: PackedSequence(padded, mask),
            pad_packed_sequence=lambda packed, **_: (packed.data * packed.batch_sizes, None),
            # The words are in order already, and need no splitting into sentences.
            tensor_unsort=lambda words, _: SimpleNamespace(split=lambda _: words),
            pack_sequence=_sentence,
        ),
        patch.object(PackedLSTM, "forward", _padded_lstm),
        warnings.catch_warnings(action="ignore"),
    ):
        torch.onnx.export(
            network.eval(),
            (torch.ones(1, 3, dtype=torch.int64), torch.ones(3, 5, dtype=torch.int64)),
            file,
            input_names=["words", "spellings"],
            output_names=["tags"],
            dynamic_axes=_FREE_AXES,
            opset_version=OPSET,
            export_params=False,
            do_constant_folding=False,
            # The newer exporter fixes an LSTM's sequence length.
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for node in model.graph.node:
        node.input[:] = [name.removeprefix("tagger.") for name in node.input]
    for given in model.graph.input:
        given.name = given.name.removeprefix("tagger.")
        if given.name in _SIZED_BY_VOCABULARY:
            given.type.tensor_type.shape.dim[0].dim_param = _SIZED_BY_VOCABULARY[given.name]
    return bytes(model.SerializeToString())


class _OneSentence(nn.Module):
    def __init__(self, tagger: nn.Module) -> None:
        super().__init__()
        self.tagger = tagger

    def forward(self, words: Tensor, spellings: Tensor) -> Tensor:
        tags: Tensor
        _, (tags,) = self.tagger(
            word=words,
            wordchars=spellings,
            wordlens=(spellings != PADDING).unsqueeze(2).float(),
            sentlens=None,
            tags=None,
            word_orig_idx=None,
            **UNUSED_INPUTS,
        )
        return cast(Tensor, tags)


def _sentence(words: Tensor) -> PackedSequence:
    return PackedSequence(words, torch.ones(1))


def _padded_lstm(
    self: PackedLSTM, packed: PackedSequence, lengths: None, hx: tuple[Tensor, Tensor]
) -> tuple[PackedSequence, tuple[Tensor, Tensor]]:
    is_sentence = packed.data.dim() == 2
    output, state = self.lstm(packed.data.unsqueeze(0) if is_sentence else packed.data, hx)
    return PackedSequence(output[0] if is_sentence else output, packed.batch_sizes), state


if __name__ == "__main__":
    GRAPH.write_bytes(export_graph())
