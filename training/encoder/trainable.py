"""A pretrained encoder with our heads on it, which can be trained and asked."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from classifiers.bert.batches import Floats
from classifiers.bert.encoder import MAX_TOKENS
from classifiers.bert.heads import HEADS, JOKE, SARCASM
from classifiers.bert.network import Network
from training.finetune import Recipe, fit, mixed_precision, quick_settings
from training.labels import text_hash

HEAD_GAIN = 4.0
"""Fresh heads start this much larger than usual, which makes short runs converge sooner."""


class TrainableEncoder:
    """The network and its tokenizer, in full precision."""

    def __init__(
        self, pretrained: str, device: torch.device, seed: int, frozen_layers: int = 0
    ) -> None:
        torch.manual_seed(seed)
        self.device, self.seed = device, seed
        self.history = text_hash(f"{Path(pretrained).name} {seed} {frozen_layers}")
        """Names the weights by all that they were trained on, so that no stale run is resumed."""
        self.tokenizer = AutoTokenizer.from_pretrained(pretrained, model_max_length=MAX_TOKENS)
        body = AutoModel.from_pretrained(
            pretrained, add_pooling_layer=False, **quick_settings(device)
        )
        body.embeddings.requires_grad_(False)
        body.encoder.layer[:frozen_layers].requires_grad_(False)
        self.network = Network(body, body.config.hidden_size).to(device)
        self.network.heads.weight.data *= HEAD_GAIN
        self.network.heads.bias.data.fill_(-2.0)

    def train(self, texts: Sequence[str], targets: Floats, recipe: Recipe, stage: Path) -> None:
        """Train on targets from 0 to 1, NaN where unknown, or load the finished run."""
        self.history = text_hash(f"{self.history} {recipe} {texts} {targets.round(3).tolist()}")
        finished = stage.with_name(f"{stage.name}-{self.history}.safetensors")
        checkpoint = finished.with_suffix(".pt")
        if finished.exists():
            load_model(self.network, finished)
            return
        tokens = self.tokenizer(list(texts), truncation=True).input_ids
        wanted = torch.from_numpy(targets).to(self.device)
        head_weights = torch.full((len(HEADS),), 0.6, device=self.device)
        head_weights[[JOKE, SARCASM]] = 1.0

        def loss_of(rows: list[int]) -> torch.Tensor:
            weights = ~wanted[rows].isnan() * head_weights
            logits = self._forward([tokens[row] for row in rows]).float()
            loss = binary_cross_entropy_with_logits(logits, wanted[rows].nan_to_num(), weights)
            return loss * len(HEADS)

        lengths = [len(ids) for ids in tokens]
        fit(self.network, loss_of, lengths, recipe, checkpoint=checkpoint, seed=self.seed)
        save_model(self.network, str(checkpoint))
        checkpoint.replace(finished)

    @torch.no_grad()
    def become_mean_of(self, others: Sequence["TrainableEncoder"]) -> None:
        """Set each weight to the mean of the others'."""
        self.history = text_hash(" ".join(other.history for other in others))
        for name, weight in self.network.named_parameters():
            theirs = torch.stack([other.network.get_parameter(name) for other in others])
            weight.copy_(theirs.mean(0))

    def logits(self, texts: Sequence[str], batch_size: int = 128) -> Floats:
        """Return one row of logits per text."""
        tokens = self.tokenizer(list(texts), truncation=True).input_ids
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        logits = np.empty((len(texts), len(HEADS)), np.float32)
        precision = mixed_precision(self.device.type)
        self.network.eval()
        with torch.no_grad(), torch.autocast(self.device.type, precision, precision is not None):
            for start in tqdm(range(0, len(order), batch_size), "scoring"):
                rows = order[start : start + batch_size]
                logits[rows] = self._forward([tokens[row] for row in rows]).float().cpu().numpy()
        return logits

    def _forward(self, tokens: list[list[int]]) -> torch.Tensor:
        padded = self.tokenizer.pad({"input_ids": tokens}, return_tensors="pt").to(self.device)
        logits: torch.Tensor = self.network(padded.input_ids, padded.attention_mask)[0]
        return logits
