"""The screen: a tiny convolutional copy of the encoder, which dismisses plain chat."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from classifiers.bert import files
from classifiers.bert.batches import Floats
from classifiers.bert.encoder import Encoder
from classifiers.bert.heads import GUARD, HEADS
from classifiers.bert.int8 import Int8Embedding
from classifiers.bert.network import load_network
from training.encoder.export import export_graph
from training.finetune import Recipe, fit

RECIPE = Recipe(epochs=3, batch_size=256, learning_rate=4e-3)
WORD_WIDTH, WIDTH = 96, 128
LOWEST_GUARD_LOGIT = -5.0
"""Below this, one harmless message is as good as another."""


class Screen(nn.Module):
    """Two convolutions over word pieces, pooled into the encoder's heads."""

    def __init__(self, word_vectors: Tensor) -> None:
        super().__init__()
        self.words: nn.Module = nn.Embedding.from_pretrained(word_vectors, freeze=False)  # type: ignore[no-untyped-call]
        self.near = nn.Linear(3 * WORD_WIDTH, WIDTH)
        self.far = nn.Linear(3 * WIDTH, WIDTH)
        self.heads = nn.Sequential(
            nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(HEADS))
        )

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Return each text's logits."""
        keep = mask[:, :, None].float()
        hidden = self.near(_with_neighbours(self.words(ids) * keep)).relu() * keep
        hidden = (hidden + self.far(_with_neighbours(hidden)).relu()) * keep
        logits: Tensor = self.heads(torch.cat([hidden.amax(1), hidden.sum(1) / keep.sum(1)], 1))
        return logits


def train_screen(texts: Sequence[str], logits: Floats, bundle: Path, work: Path, seed: int) -> None:
    """Teach the screen the logits that the bundle's encoder gives the texts, and export it."""
    torch.manual_seed(seed)
    vectors = load_network(bundle).get_parameter("body.embeddings.word_embeddings.weight").detach()
    principal = torch.pca_lowrank(vectors, WORD_WIDTH, niter=8)[0]
    screen = Screen(principal / principal.std() / 2)
    tokens = [torch.tensor(windows[0]) for windows in Encoder.load(bundle).tokenise(texts)]
    wanted = torch.from_numpy(logits).clone()
    wanted[:, GUARD].clamp_(min=LOWEST_GUARD_LOGIT)
    # Missing a high score costs a joke or a veto; overrating a low one only costs time.
    weights = 1 + 4 * (wanted + 2).sigmoid()

    def loss_of(rows: list[int]) -> Tensor:
        ids = pad_sequence([tokens[row] for row in rows], batch_first=True)
        errors = screen(ids, ids > 0).float() - wanted[rows]
        return torch.mean(errors.square() * weights[rows])

    checkpoint = work / "screen.pt"
    fit(screen, loss_of, list(map(len, tokens)), RECIPE, checkpoint=checkpoint, seed=seed)
    screen.words = Int8Embedding(screen.get_submodule("words"))
    export_graph(screen, ["logits"], bundle / files.SCREEN)


def _with_neighbours(vectors: Tensor) -> Tensor:
    """Set each vector beside its neighbours: a linear layer over this is a fast convolution."""
    padded = nn.functional.pad(vectors, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], vectors, padded[:, 2:]], 2)
