"""Any BERT classifier in the standard transformers form, as `sarcasm.model`."""

import re
from collections.abc import Sequence

import numpy as np

from classifiers.bert.batches import Floats
from classifiers.bert.device import resolve_device
from classifiers.errors import UserError
from classifiers.extras import needs_extra

with needs_extra("gpu", "sarcasm.model"):
    from torch import Tensor, nn
    from transformers import AutoModelForSequenceClassification, AutoTokenizer
    from transformers.utils import logging as transformers_logging

    from classifiers.bert.torch_runner import TorchRunner

MAX_TOKENS = 512
_SARCASTIC_LABEL = re.compile(r"(is.)?(sarcas|iron)", re.IGNORECASE)


class OutsideSarcasm:
    """A model from a folder or a hub, which reports its own probability."""

    def __init__(self, name: str, device: str = "auto") -> None:
        where = resolve_device(device)
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        try:
            model, loading = AutoModelForSequenceClassification.from_pretrained(
                name, output_loading_info=True
            )
            self._tokenizer = AutoTokenizer.from_pretrained(name)
        # A missing, foreign or damaged folder fails in a dozen ways, in four libraries.
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise UserError(
                f'sarcasm.model "{name}" cannot be loaded: {cause} '
                "Name a folder or hub id that holds a transformers classifier."
            ) from error
        if loading["missing_keys"]:
            raise UserError(
                f'sarcasm.model "{name}" has no trained classifier head. '
                "Fine-tune it first, as `twss-bot train sarcasm` does."
            )
        self._limit = min(
            MAX_TOKENS, self._tokenizer.model_max_length, model.config.max_position_embeddings
        )
        network = _Probability(model, _sarcastic_label(name, model.config.id2label))
        self._runner = TorchRunner(network, where, self._tokenizer.pad_token_id or 0)

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """Return the probability of sarcasm for each text."""
        if not texts:
            return np.empty(0, np.float32)
        tokens = self._tokenizer(list(texts), truncation=True, max_length=self._limit).input_ids
        return self._runner.run(tokens)[0]


class _Probability(nn.Module):
    def __init__(self, model: nn.Module, label: int) -> None:
        super().__init__()
        self.model, self.label = model, label

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor]:
        logits = self.model(input_ids=ids, attention_mask=mask).logits.float()
        probabilities = logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(1)
        return (probabilities[:, self.label],)


def _sarcastic_label(name: str, labels: dict[int, str]) -> int:
    named = [index for index, label in labels.items() if _SARCASTIC_LABEL.match(label)]
    if named:
        return named[0]
    if len(labels) > 2:
        raise UserError(
            f'sarcasm.model "{name}" has the labels {", ".join(labels.values())}, and none is '
            '"sarcastic". Rename the right one under id2label in its config.json.'
        )
    return len(labels) - 1
