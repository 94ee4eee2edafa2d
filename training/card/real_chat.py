"""The headline measure: how many of the bot's actions on real chat a blind judge accepts."""

import json
import random
from collections.abc import Mapping
from pathlib import Path

from classifiers.core import Classifier
from classifiers.verdict import Detector
from training.card.evaluator import share
from training.conversations import action_of, classify_in_context
from training.data import DataFolder
from training.judgements import is_right, message_hash, release_action
from training.tables import Cell, Table

SETS = ("rooms/test", "rooms/dev")
RELEASE = "Release 0.1.0"
UNJUDGED_FILE = "unjudged.jsonl"


def real_chat_table(
    data: DataFolder, candidates: Mapping[str, Classifier], out: Path, seed: int
) -> Table:
    """Count each model's right actions, and list in `out` those that are not judged yet."""
    rows: list[list[Cell]] = []
    unjudged: dict[tuple[Detector, str], str] = {}
    for name in SETS:
        messages = data.rows(name)
        texts = [message["text"] for message in messages]
        actions = {
            model: [
                action_of(each, classifier) for each in classify_in_context(classifier, messages)
            ]
            for model, classifier in candidates.items()
        } | {RELEASE: [*map(release_action, texts)]}
        for model, taken in actions.items():
            row: list[Cell] = [name, model]
            pending = 0
            for detector in Detector:
                acted_on = [
                    text for text, each in zip(texts, taken, strict=True) if each is detector
                ]
                verdicts = [is_right(detector, text) for text in acted_on]
                for text, verdict in zip(acted_on, verdicts, strict=True):
                    if verdict is None:
                        unjudged[detector, message_hash(text)] = text
                judged = [verdict for verdict in verdicts if verdict is not None]
                pending += len(verdicts) - len(judged)
                row += [f"{sum(judged)} of {len(judged)}", share(judged)]
            rows.append([*row, pending])
    _list_unjudged(unjudged, out / UNJUDGED_FILE, seed)
    columns = ["Set", "Model", "Replies right", "Share", "🙃 right", "🙃 share", "Not judged"]
    return Table("card-real-chat", "Actions on real chat", columns, rows)


def _list_unjudged(unjudged: Mapping[tuple[Detector, str], str], path: Path, seed: int) -> None:
    """Write them shuffled, without scores or sources, so that they can be judged blind."""
    lines = [
        json.dumps({"detector": detector, "hash": name, "text": text}) + "\n"
        for (detector, name), text in sorted(unjudged.items())
    ]
    random.Random(seed).shuffle(lines)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8")
    if lines:
        print(f"{len(lines)} actions are not judged yet. They are listed in {path}.")
