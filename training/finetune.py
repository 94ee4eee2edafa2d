"""The one training loop: seeded, resumable, in mixed precision where the hardware has it."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tqdm import tqdm

SECONDS_BETWEEN_CHECKPOINTS = 180
BATCHES_SORTED_TOGETHER = 50


@dataclass(frozen=True)
class Recipe:
    """How long and how fast to train."""

    epochs: int
    batch_size: int
    learning_rate: float
    decay: bool = True
    """Warm up, then decay linearly, with weight decay; otherwise plain Adam at a constant rate."""
    patience: int | None = None
    """Stop after this many epochs without a better validation loss."""
    max_steps: int | None = None


def length_batches(lengths: Sequence[int], size: int, rng: random.Random) -> list[list[int]]:
    """Shuffle row numbers into batches of similar length, so that little time goes on padding."""
    order = rng.sample(range(len(lengths)), len(lengths))
    pool = size * BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(order), pool):
        similar = sorted(order[start : start + pool], key=lengths.__getitem__)
        batches += [similar[at : at + size] for at in range(0, len(similar), size)]
    rng.shuffle(batches)
    return batches


def fit(
    model: torch.nn.Module,
    loss_of: Callable[[list[int]], torch.Tensor],
    lengths: Sequence[int],
    recipe: Recipe,
    *,
    checkpoint: Path,
    seed: int,
    validation_loss: Callable[[], float] | None = None,
) -> None:
    """Train in place, resuming from the checkpoint if there is one.

    `loss_of` takes row numbers. With `validation_loss`, the best epoch's weights are kept.
    """
    torch.manual_seed(seed)
    rng = random.Random(seed)
    per_epoch = math.ceil(len(lengths) / recipe.batch_size)
    batches = [
        batch
        for _ in range(recipe.epochs)
        for batch in length_batches(lengths, recipe.batch_size, rng)
    ][: recipe.max_steps]
    run = _Run(model, recipe, len(batches), checkpoint, identity=f"{recipe} {seed} {sum(lengths)}")
    saved_at = time.monotonic()
    progress = tqdm(batches[run.step :], checkpoint.stem, len(batches), initial=run.step)
    for batch in progress:
        if recipe.patience is not None and run.stale_epochs >= recipe.patience:
            break
        progress.set_postfix(loss=f"{run.learn(loss_of, batch):.3f}", refresh=False)
        if validation_loss and run.step % per_epoch == 0:
            model.eval()
            with torch.no_grad():
                run.end_epoch(validation_loss())
        if time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
            run.save()
            saved_at = time.monotonic()
    run.save()
    if run.best_weights:
        model.load_state_dict(run.best_weights)
    model.eval()


class _Run:
    """Everything that changes during training, and so everything that a checkpoint holds."""

    def __init__(
        self, model: torch.nn.Module, recipe: Recipe, steps: int, path: Path, identity: str
    ) -> None:
        self.model, self.recipe, self.steps = model, recipe, steps
        self.path, self.identity = path, identity
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.device = self.weights[0].device.type
        self.precision = mixed_precision(self.device)
        self.optimizer = torch.optim.AdamW(
            self.weights, weight_decay=0.01 if recipe.decay else 0.0, fused=True
        )
        self.scaler = torch.amp.GradScaler(self.device, enabled=self.precision is torch.float16)
        self.step = self.stale_epochs = 0
        self.best_loss = math.inf
        self.best_weights: dict[str, torch.Tensor] = {}
        if path.exists():
            self._resume()

    def learn(self, loss_of: Callable[[list[int]], torch.Tensor], batch: list[int]) -> float:
        self.model.train()
        for group in self.optimizer.param_groups:
            group["lr"] = self._learning_rate()
        with torch.autocast(self.device, self.precision, enabled=self.precision is not None):
            loss = loss_of(batch)
        torch.autograd.backward(self.scaler.scale(loss))
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.weights, 1.0)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        self.step += 1
        return loss.item()

    def end_epoch(self, loss: float) -> None:
        self.stale_epochs += 1
        if loss < self.best_loss:
            self.best_loss, self.stale_epochs = loss, 0
            self.best_weights = {k: v.cpu().clone() for k, v in self.model.state_dict().items()}

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_suffix(".partial")
        state = {
            "identity": self.identity,
            "model": self.model.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "random": torch.get_rng_state(),
            "progress": (self.step, self.stale_epochs, self.best_loss, self.best_weights),
        }
        torch.save(state, partial)
        partial.replace(self.path)

    def _resume(self) -> None:
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        if state["identity"] != self.identity:
            tqdm.write(f"{self.path} is from other data or settings, so training starts afresh.")
            return
        self.model.load_state_dict(state["model"])
        self.optimizer.load_state_dict(state["optimizer"])
        torch.set_rng_state(state["random"])
        self.step, self.stale_epochs, self.best_loss, self.best_weights = state["progress"]

    def _learning_rate(self) -> float:
        if not self.recipe.decay:
            return self.recipe.learning_rate
        warm_up = max(1, self.steps // 16)
        rise, fall = (self.step + 1) / warm_up, 1 - self.step / self.steps
        return self.recipe.learning_rate * min(rise, fall)


def quick_settings(device: torch.device) -> dict[str, object]:
    """Options for `from_pretrained` that suit a short run, which gains nothing from dropout."""
    return {
        "hidden_dropout_prob": 0.0,
        "attention_probs_dropout_prob": 0.0,
        # The fused backward pass is slow on a CPU.
        "attn_implementation": "eager" if device.type == "cpu" else "sdpa",
    }


def mixed_precision(device: str) -> torch.dtype | None:
    """Return the half precision that the device runs natively, if any."""
    if device == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if is_native else torch.float16
    # A CPU without native bfloat16 emulates it, far more slowly than it runs float32.
    if device == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None
