import random

import pytest
import torch

from classifiers.deviant import tagger as served
from classifiers.deviant.tagger import Tagger, Vocabulary
from classifiers.deviant.tokens import Token
from training.deviant.tagger_graph import export_graph
from training.deviant.tagger_network import SIZES, TaggerNetwork

WORDS, LETTERS, TAGS = ["ab", "ba", "cab"], list("abcd"), list("PQRSTUVW")


def random_network(sizes):
    torch.manual_seed(0)
    network = TaggerNetwork(sizes, WORDS, LETTERS, TAGS)
    for name, weight in network.module.named_parameters():
        # Small biases, or one tag would win everywhere. Half precision, as the file stores it.
        weight.data = (torch.randn_like(weight) * (0.05 if "bias" in name else 0.3)).half().float()
    return network


def assert_served_as_stanza_tags(network, folder):
    rng = random.Random(0)
    sentences = [
        ["".join(rng.choices("abcde", k=rng.choice([1, 2, 3, 24]))) for _ in range(length)]
        for length in range(20, 0, -1)
    ]
    with torch.no_grad():
        _, ids = network.run([[Token(word, "P") for word in words] for words in sentences])
    names = Vocabulary(TAGS).units
    expected = [
        [Token(word, names[tag]) for word, tag in zip(words, row, strict=False)]
        for words, row in zip(sentences, ids.tolist(), strict=True)
    ]
    network.save(folder)
    assert len({token.tag for sentence in expected for token in sentence}) > 3
    assert Tagger.load(folder).tag_words(sentences) == expected


@pytest.mark.parametrize("sizes", [SIZES, dict.fromkeys(SIZES, 32)], ids=["full", "narrow"])
def test_the_shipped_graph_tags_as_stanza_does(tmp_path, sizes):
    assert_served_as_stanza_tags(random_network(sizes), tmp_path)


def test_a_fresh_export_does_too(tmp_path, monkeypatch):
    monkeypatch.setattr(served, "GRAPH", tmp_path / "tagger.onnx")
    served.GRAPH.write_bytes(export_graph())
    assert_served_as_stanza_tags(random_network(SIZES), tmp_path)
