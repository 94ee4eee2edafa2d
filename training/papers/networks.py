"""Scola and Segura-Bedmar's CNN (section 4) and BiLSTM (section 3.2)."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from classifiers.calibration import sigmoid
from training.finetune import Recipe, fit
from training.metrics import Scores
from training.papers.embeddings import PADDING, Embedded

RECIPE = Recipe(epochs=25, batch_size=100, learning_rate=1e-3, decay=False, patience=3)
UNITS = 128
FILTER_WIDTH = 5


class _Pooled(nn.Module):
    """Embeds, encodes, keeps each feature's maximum over the words, and gives one logit."""

    head: nn.Module

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.embedding = nn.Embedding(
            len(vectors), vectors.shape[1], PADDING, _weight=vectors.clone()
        )

    def encode(self, words: Tensor, lengths: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, texts: Sequence[list[int]]) -> Tensor:
        device = self.embedding.weight.device
        ids = pad_sequence([torch.tensor(text) for text in texts], True, PADDING)
        lengths = torch.tensor([len(text) for text in texts])
        states = self.encode(self.embedding(ids.to(device)), lengths)
        padding = (torch.arange(ids.shape[1]) >= lengths[:, None]).to(device)
        logits: Tensor = self.head(states.masked_fill(padding[..., None], -torch.inf).amax(dim=1))
        return logits.squeeze(1).float()


class CNN(_Pooled):
    """128 filters of width 5."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__(vectors)
        self.filters = nn.Conv1d(vectors.shape[1], UNITS, FILTER_WIDTH)
        self.head = nn.Linear(UNITS, 1)

    def encode(self, words: Tensor, lengths: Tensor) -> Tensor:
        features: Tensor = self.filters(pad(words.mT, (0, FILTER_WIDTH - 1)))
        return features.relu().mT


class BiLSTM(_Pooled):
    """128 units each way, then dense layers of 40 and 20 with dropout."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__(vectors)
        self.lstm = nn.LSTM(vectors.shape[1], UNITS, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(
            *(nn.Linear(2 * UNITS, 40), nn.ReLU(), nn.Dropout(0.5)),
            *(nn.Linear(40, 20), nn.ReLU(), nn.Dropout(0.5)),
            nn.Linear(20, 1),
        )

    def encode(self, words: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]


def network_scores(
    kind: type[CNN | BiLSTM],
    embedded: Embedded,
    labels: tuple[Sequence[int], Sequence[int]],
    *,
    checkpoint: Path,
    seed: int,
    device: torch.device,
) -> Scores:
    """Train on the first texts and stop early on the next, as `labels` divides them.

    Returns the probabilities of the texts that remain.
    """
    training, labelled = len(labels[0]), len(labels[0]) + len(labels[1])
    truth = torch.tensor([*labels[0], *labels[1]], dtype=torch.float32, device=device)
    torch.manual_seed(seed)
    network = kind(embedded.vectors).to(device)

    def logits(texts: list[list[int]]) -> Tensor:
        starts = range(0, len(texts), RECIPE.batch_size)
        return torch.cat([network(texts[at : at + RECIPE.batch_size]) for at in starts])

    def loss(rows: list[int]) -> Tensor:
        texts = [embedded.texts[row] for row in rows]
        return binary_cross_entropy_with_logits(logits(texts), truth[rows])

    fit(
        network,
        loss,
        [len(text) for text in embedded.texts[:training]],
        RECIPE,
        checkpoint=checkpoint,
        seed=seed,
        validation_loss=lambda: loss(list(range(training, labelled))).item(),
    )
    checkpoint.unlink()
    with torch.no_grad():
        # Apple's GPUs have no float64, so the logits leave the device as they are.
        return sigmoid(logits(embedded.texts[labelled:]).cpu().numpy())
