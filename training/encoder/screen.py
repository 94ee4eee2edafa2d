"""The screen: a tiny convolutional copy of the encoder, which dismisses plain chat."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from classifiers.bert import files
from classifiers.bert.batches import Floats
from classifiers.bert.encoder import Encoder, read_windows
from classifiers.bert.heads import GUARD, HEADS, JOKE, SARCASM
from classifiers.bert.int8 import Int8Embedding
from classifiers.bert.network import load_network
from classifiers.manifest import digest
from classifiers.parts import MessageParts
from classifiers.spelling import Speller
from classifiers.text import endings, normalise
from training.cache import cached
from training.encoder.export import export_graph, quantise_layers
from training.finetune import Recipe, fit
from training.labels import text_hash

RECIPE = Recipe(epochs=4, batch_size=256, learning_rate=4e-3)
WORD_WIDTH, WIDTH = 96, 128
LOWEST_GUARD_LOGIT = -5.0
"""Below this, one harmless message is as good as another."""
HEAD_WEIGHTS = {JOKE: 4.0, SARCASM: 8.0}
"""These two decide what the encoder reads, so they count for more than the guard's heads."""
MEANING_WEIGHT = 4.0
SHOUTED_SHARE = 0.03
READ_TOGETHER = 10_000
RANGE_SAMPLE = 3000


class Screen(nn.Module):
    """Two convolutions over word pieces, pooled into the encoder's heads and its meaning."""

    def __init__(self, word_vectors: Tensor, meaning_width: int) -> None:
        super().__init__()
        self.words: nn.Module = nn.Embedding.from_pretrained(word_vectors, freeze=False)  # type: ignore[no-untyped-call]
        self.near = nn.Linear(3 * WORD_WIDTH, WIDTH)
        self.far = nn.Linear(3 * WIDTH, WIDTH)
        self.pool = nn.Sequential(nn.Linear(2 * WIDTH, 2 * WIDTH), nn.ReLU())
        self.heads = nn.Linear(2 * WIDTH, len(HEADS))
        self.meaning = nn.Linear(2 * WIDTH, meaning_width)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return each text's logits, and its estimated meaning, which adjustments read."""
        keep = mask[:, :, None].float()
        hidden = self.near(_with_neighbours(self.words(ids) * keep)).relu() * keep
        hidden = (hidden + self.far(_with_neighbours(hidden)).relu()) * keep
        pooled = self.pool(torch.cat([hidden.amax(1), hidden.sum(1) / keep.sum(1)], 1))
        return self.heads(pooled), self.meaning(pooled)


def train_screen(
    messages: Sequence[MessageParts], bundle: Path, checkpoints: Path, seed: int
) -> None:
    """Teach the screen what the bundle's encoder makes of the messages, and export it."""
    torch.manual_seed(seed)
    encoder = Encoder.load(bundle)
    speller = Speller(encoder.tokenizer.token_to_id)
    name = text_hash(f"{digest(bundle / files.ENCODER)} {messages}")
    outputs = cached(
        checkpoints / f"encoder-outputs-{name}.npy", lambda: _read_all(encoder, speller, messages)
    )
    wanted, meanings = torch.from_numpy(outputs).tensor_split([len(HEADS)], 1)
    wanted = wanted.float()
    wanted[:, GUARD].clamp_(min=LOWEST_GUARD_LOGIT)
    # Missing a high score costs a joke or a veto; overrating a low one only costs time.
    weights = 1 + 4 * (wanted + 2).sigmoid()
    for head, weight in HEAD_WEIGHTS.items():
        weights[:, head] *= weight

    rng = random.Random(seed)
    cleaned = (e.cleaned.upper() if rng.random() < SHOUTED_SHARE else e.cleaned for e in messages)
    texts = [*map(speller.with_tone, cleaned, (each.emoji for each in messages))]
    tokens = [torch.tensor(windows[-1]) for windows in encoder.tokenise(texts)]
    vectors = load_network(bundle).get_parameter("body.embeddings.word_embeddings.weight").detach()
    principal = torch.pca_lowrank(vectors, WORD_WIDTH, niter=8)[0]
    screen = Screen(principal / principal.std() / 2, meanings.shape[1])
    spread = meanings[:READ_TOGETHER].float().var(0).mean()

    def loss_of(rows: list[int]) -> Tensor:
        ids = pad_sequence([tokens[row] for row in rows], batch_first=True)
        logits, estimates = screen(ids, ids > 0)
        of_heads = torch.mean((logits.float() - wanted[rows]).square() * weights[rows])
        of_meaning = torch.mean((estimates.float() - meanings[rows]).square()) / spread
        return of_heads + MEANING_WEIGHT * of_meaning

    checkpoint = checkpoints / f"screen-{name}.pt"
    fit(screen, loss_of, list(map(len, tokens)), RECIPE, checkpoint=checkpoint, seed=seed)

    def run_sample() -> None:
        for ids in tokens[:: max(1, len(tokens) // RANGE_SAMPLE)]:
            screen(ids[None], ids[None] > 0)

    quantise_layers(screen, run_sample)
    screen.words = Int8Embedding(screen.get_submodule("words"))
    export_graph(screen, ["logits", "meaning"], bundle / files.SCREEN)


def _read_all(encoder: Encoder, speller: Speller, messages: Sequence[MessageParts]) -> Floats:
    starts = tqdm(range(0, len(messages), READ_TOGETHER), "reading")
    parts = [_read(encoder, speller, messages[at : at + READ_TOGETHER]) for at in starts]
    return np.concatenate(parts, dtype=np.float16)


def _read(encoder: Encoder, speller: Speller, messages: Sequence[MessageParts]) -> Floats:
    """Return each message's logits as served, with its best ending's joke, then its meaning."""
    wholes = [speller.correct(each.words) for each in messages]
    logits, meanings = read_windows(encoder.network, encoder.tokenise(wholes))
    toned = [speller.with_tone(each.cleaned, each.emoji) for each in messages]
    if differing := [at for at, text in enumerate(toned) if text != wholes[at]]:
        logits[differing, SARCASM] = encoder.logits([toned[at] for at in differing])[:, SARCASM]
    parts = [(at, part) for at, each in enumerate(messages) for part in endings(each.cleaned)]
    if parts:
        of_parts = encoder.logits([speller.correct(normalise(part)) for _, part in parts])
        np.maximum.at(logits[:, JOKE], [at for at, _ in parts], of_parts[:, JOKE])
    return np.hstack([logits, meanings])


def _with_neighbours(vectors: Tensor) -> Tensor:
    """Set each vector beside its neighbours: a linear layer over this is a fast convolution."""
    padded = nn.functional.pad(vectors, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], vectors, padded[:, 2:]], 2)
