"""Exports the torch networks to ONNX, in eight bits."""

import copy
import logging
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from classifiers.bert import files
from classifiers.bert.int8 import Int8Embedding, Int8Linear
from training.encoder.trainable import TrainableEncoder

OPSET = 23


def export_encoder(encoder: TrainableEncoder, sample: Sequence[str], folder: Path) -> None:
    """Write the encoder's files. The sample sets the range of each layer's input."""
    network = copy.deepcopy(encoder.network).cpu().eval()
    body: PreTrainedModel = network.body
    quantise_layers(body, lambda: _run_each(network, encoder, sample))
    body.set_input_embeddings(Int8Embedding(body.get_input_embeddings()))
    body.set_attn_implementation("sdpa")
    folder.mkdir(parents=True, exist_ok=True)
    export_graph(network, ["logits", "meaning"], folder / files.ENCODER)
    body.config.to_json_file(folder / files.CONFIG)
    encoder.tokenizer.backend_tokenizer.save(str(folder / files.TOKENIZER), pretty=False)


def quantise_layers(module: nn.Module, run: Callable[[], None]) -> None:
    """Put each linear layer in eight bits, for the range of inputs that `run` gives it."""
    for name, (lowest, highest) in _input_ranges(module, run).items():
        layer = module.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        module.set_submodule(name, Int8Linear(layer, lowest, highest))


def export_graph(network: nn.Module, outputs: list[str], path: Path) -> None:
    """Export a network of ids and mask, with its weights under their torch names."""
    ids = torch.arange(1000, 1021).reshape(3, 7)
    shape = {0: "texts", 1: "tokens"}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            (ids, torch.ones_like(ids)),
            output_names=outputs,
            dynamic_shapes=(shape, shape),
            opset_version=OPSET,
            # The optimiser would rename weights. ONNX Runtime optimises the graph on loading.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    # The exporter's notes hold stack traces, and so this machine's paths.
    for part in (graph, *graph, *graph.inputs, *graph.outputs, *graph.initializers.values()):
        part.metadata_props.clear()
    program.save(path, external_data=False)


def _run_each(network: nn.Module, encoder: TrainableEncoder, texts: Sequence[str]) -> None:
    # One at a time, so that padding does not stretch the ranges.
    for tokens in encoder.tokenizer(list(texts), truncation=True).input_ids:
        ids = torch.tensor([tokens])
        network(ids, torch.ones_like(ids))


def _input_ranges(body: nn.Module, run: Callable[[], None]) -> dict[str, tuple[Tensor, Tensor]]:
    ranges: dict[str, tuple[Tensor, Tensor]] = {}
    names = {layer: name for name, layer in body.named_modules() if isinstance(layer, nn.Linear)}

    def widen(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        low, high = inputs[0].flatten(0, -2).aminmax(dim=0)
        lowest, highest = ranges.get(names[layer], (low, high))
        ranges[names[layer]] = torch.minimum(low, lowest), torch.maximum(high, highest)

    for layer in names:
        layer.register_forward_pre_hook(widen)
    with torch.no_grad():
        run()
    return ranges
