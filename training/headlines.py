"""Fine-tunes a BERT sarcasm classifier on the news headlines."""

from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase

import torch
from tokenizers import Regex, normalizers
from transformers import AutoModelForSequenceClassification, AutoTokenizer, TokenizersBackend

from classifiers.bert.device import resolve_device
from training.data import DataFolder
from training.finetune import Recipe, fit, quick_settings

MAX_TOKENS = 64
DEV_BATCH_SIZE = 100
LABELS = {0: "sincere", 1: "sarcastic"}


@dataclass(frozen=True)
class Preset:
    """A pretrained model and how to fine-tune it."""

    model: str
    recipe: Recipe
    as_published: bool = False
    """Keep dropout and train the embeddings. Both slow a short run without improving it."""
    title_case: bool = False
    """The data is in lower case, but a cased model learnt its names and headlines with capitals."""


PRESETS = {
    "paper": Preset(
        "google-bert/bert-large-uncased",
        Recipe(epochs=10, batch_size=20, learning_rate=2e-6, decay=False, patience=3),
        as_published=True,
    ),
    "base": Preset(
        "FacebookAI/roberta-base",
        Recipe(epochs=1, batch_size=24, learning_rate=4e-5),
        title_case=True,
    ),
    "small": Preset(
        "sentence-transformers/all-MiniLM-L6-v2",
        Recipe(epochs=2, batch_size=64, learning_rate=2e-4),
    ),
}


def train_headlines(
    data: DataFolder,
    out: Path,
    preset: Preset,
    *,
    seed: int,
    device: str = "auto",
    max_steps: int | None = None,
) -> None:
    """Write a standard transformers folder, which works as `sarcasm.model`."""
    where = resolve_device(device)
    texts, labels = data.labelled("sarcasm/headlines_train")
    dev_texts, dev_labels = data.labelled("sarcasm/headlines_dev")
    torch.manual_seed(seed)
    tokenizer = AutoTokenizer.from_pretrained(preset.model, model_max_length=MAX_TOKENS)
    if preset.title_case:
        tokenizer = _title_casing(tokenizer)
    settings = {} if preset.as_published else quick_settings(where)
    model = AutoModelForSequenceClassification.from_pretrained(
        preset.model, id2label=LABELS, **settings
    ).to(where)
    model.base_model.embeddings.requires_grad_(preset.as_published)

    def loss(batch_texts: list[str], batch_labels: list[int]) -> torch.Tensor:
        inputs = tokenizer(batch_texts, padding=True, truncation=True, return_tensors="pt")
        logits = model(**inputs.to(where)).logits
        return torch.nn.functional.cross_entropy(logits, torch.tensor(batch_labels, device=where))

    def dev_loss() -> float:
        starts = range(0, len(dev_texts), DEV_BATCH_SIZE)
        batches = (slice(start, start + DEV_BATCH_SIZE) for start in starts)
        return sum(loss(dev_texts[rows], dev_labels[rows]).item() for rows in batches)

    checkpoint = out / "checkpoints" / "headlines.pt"
    fit(
        model,
        lambda rows: loss([texts[row] for row in rows], [labels[row] for row in rows]),
        [len(ids) for ids in tokenizer(texts, truncation=True).input_ids],
        replace(preset.recipe, max_steps=max_steps),
        checkpoint=checkpoint,
        seed=seed,
        validation_loss=dev_loss if preset.recipe.patience else None,
    )
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    checkpoint.unlink()


def _title_casing(tokenizer: TokenizersBackend) -> TokenizersBackend:
    """Build Title Case into the tokenizer, so that the saved folder needs no code of ours."""
    capitals = [
        normalizers.Replace(Regex(rf"(?<!\w)(?<!\w['’]){letter}"), letter.upper())
        for letter in ascii_lowercase
    ]
    backend = tokenizer.backend_tokenizer
    backend.normalizer = normalizers.Sequence([normalizers.Lowercase(), *capitals])
    # A model's own tokenizer class would rebuild its usual normaliser on loading.
    return TokenizersBackend(
        tokenizer_object=backend, model_max_length=MAX_TOKENS, **tokenizer.special_tokens_map
    )
