"""The labelled text that may be learned from: the operator's examples and servers' feedback."""

import time
from collections import Counter
from pathlib import Path

from bot import policy
from bot.config import Config
from bot.learning.labels import Label, labels_of
from bot.settings.scopes import ServerState
from bot.store import Store
from classifiers.errors import UserError
from classifiers.records import Record, read_records
from classifiers.text import MAX_MESSAGE_CHARS
from classifiers.verdict import Detector

MAX_EXAMPLES = 50_000
_TRUTHS = {
    **dict.fromkeys(("1", "true", "yes", "y", "positive"), True),
    **dict.fromkeys(("0", "-1", "false", "no", "n", "negative"), False),
}
_DETECTORS = {"joke": Detector.TWSS, "jokes": Detector.TWSS} | {at.value: at for at in Detector}

Examples = dict[Detector, dict[str, bool]]
"""The operator's: for each detector, whether it should act on each text."""


async def read_feedback(
    store: Store, config: Config, server: str, state: ServerState, left_out: Counter[str]
) -> list[tuple[Label, str]]:
    """Return a server's labels that have text and consent. Count the others in `left_out`."""
    voted = await store.learning.votes(server)
    if not policy.text_permitted(config, server):
        left_out["from Discord, as discord.training_permitted is off"] += len(voted)
        return []
    # Only a running bot erases expired text, so it may still be stored.
    texts = await store.learning.texts(server, time.time() - config.retention_days * policy.DAY)
    labels, usable = labels_of(voted), []
    left_out["on which too few members agree"] += len(voted) - len(labels)
    for label in labels:
        if label.action.id not in texts:
            left_out["without text, as learning was off or the text was erased or expired"] += 1
        elif state.consent.get(label.action.author or "") is False:
            left_out["by members who have since opted out"] += 1
        else:
            usable.append((label, texts[label.action.id]))
    return usable


def read_examples(path: Path, default: Detector) -> Examples:
    """Read a file of `text` and `label`. A row may name its own `detector`."""
    examples: Examples = {}
    for number, record in enumerate(read_records(path, "text", "label", optional=["detector"])):
        if number == MAX_EXAMPLES:
            raise UserError(f"{path} has over {MAX_EXAMPLES:,} examples. Use `twss-bot train`.")
        text, wanted = record["text"].strip(), _truth(record)
        if not text or len(text) > MAX_MESSAGE_CHARS:
            raise UserError(f"{record.place}: a text has 1 to {MAX_MESSAGE_CHARS:,} characters.")
        name = record["detector"].strip().lower() or default
        if name not in _DETECTORS:
            raise UserError(f"{record.place}: the detector must be twss or sarcasm.")
        if examples.setdefault(_DETECTORS[name], {}).setdefault(text, wanted) != wanted:
            raise UserError(f"{record.place}: an earlier row gives this text the other label.")
    if not examples:
        raise UserError(f"{path} holds no examples. It needs rows with a text and a label.")
    return examples


def _truth(record: Record) -> bool:
    word = record["label"].strip().lower()
    try:
        return _TRUTHS[word] if word in _TRUTHS else _TRUTHS[f"{float(word.replace(',', '.')):g}"]
    except (ValueError, KeyError):
        raise UserError(
            f"{record.place}: the label {word[:20]!r} is not 1 or 0, true or false, yes or no."
        ) from None
