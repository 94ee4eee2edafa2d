"""Labelled examples for the encoder's heads, from public data and model-written sentences."""

import csv
import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from classifiers.bert.heads import HEADS, SENSITIVE
from classifiers.guard.wordlists import listed
from classifiers.text import clean, closing_sentence, normalise, prepare
from classifiers.verdict import Veto
from training.data import DataFolder

WRITTEN = Path(__file__).parents[1] / "written"
LABELS = Path(__file__).parents[1] / "labels" / "labels.tsv"
HARMLESS: dict[str, float] = dict.fromkeys(SENSITIVE, 0.0)
JOKE_BY_GRADE = {"0": 0.0, "1": 0.15, "2": 0.8}
JUDGED_SHARE = {"joke": 0.3, "sarcasm": 0.5}
"""A model label's weight beside a public one. Much sarcasm shows only in its lost context."""
SARCASM_SETS = ("isarcasm_train", "reddit_train", "twitter_train", "csc", "forum")
LOOSELY_LABELLED = ("twitter_train", "forum")
MAX_WORDS = 20
"""Longer rows of the loosely labelled sets are unlike chat, and slow to train on."""
DEV_SHARE = 8
"""One sarcasm row in this many is kept for tuning, as those sets have no dev file."""

_PLACEHOLDER = re.compile(r"<URL>|#(?:sarcas\w+|irony|not)\b", re.IGNORECASE)
_SPLIT_APOSTROPHE = re.compile(r" ['’] (?=(?:s|t|m|d|re|ve|ll)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    """A prepared text, and the targets of the heads for which it is known."""

    text: str
    source: str
    known: dict[str, float]

    @property
    def targets(self) -> list[float]:
        """One target per head, NaN where unknown."""
        return [self.known.get(head, math.nan) for head in HEADS]


def text_hash(prepared: str) -> str:
    """Name a row without quoting it."""
    return hashlib.sha256(prepared.encode()).hexdigest()[:16]


def written(name: str) -> list[str]:
    """Read one file of model-written sentences."""
    lines = (WRITTEN / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line]


def is_judged(prepared: str) -> bool:
    """Say whether the text has a model label."""
    return text_hash(prepared) in _judgements()


def joke_examples(data: DataFolder) -> list[Example]:
    """The paper's four sources: the rows that the SVM is trained on too."""
    return [
        _example(text, "twss", joke=1.0, **HARMLESS) if label else _example(text, "twss", joke=0.0)
        for text, label in zip(*data.labelled("twss/train"), strict=True)
    ]


def noisy_examples(data: DataFolder) -> list[Example]:
    """Set-ups of mixed quality, graded by their model labels."""
    examples = (_example(text, "noisy") for text in data.texts("twss/noisy_positives"))
    # Someone thought each of these funny, so a grade counts for more than it does in chat.
    return [
        replace(example, known=example.known | {"joke": math.sqrt(example.known["joke"])})
        for example in examples
        if "joke" in example.known
    ]


def written_examples() -> Iterator[Example]:
    """Set-ups, near misses, sarcasm and the guard's sentences."""
    for name, known in {
        "setups": {"joke": 0.9},
        "near_misses": {"joke": 0.0, "sarcasm": 0.0},
        "sarcastic": {"joke": 0.0, "sarcasm": 1.0},
        "sincere": {"joke": 0.0, "sarcasm": 0.0},
        "guard/safe": {},
    }.items():
        yield from (_example(text, name, **HARMLESS, **known) for text in written(name))
    for veto in SENSITIVE:
        known = _sensitive({veto}) | {"joke": 0.0}
        yield from (
            _example(text, "guard", **known) for text in written(f"guard/{veto.name.lower()}")
        )


def sarcasm_examples(data: DataFolder, *, dev: bool = False) -> Iterator[Example]:
    """Conversational sarcasm, with each sincere rephrasing beside its sarcastic original."""
    for name in SARCASM_SETS:
        for row in data.rows(f"sarcasm/{name}", "label"):
            group = str(row.get("conversation", row["text"]))
            if (int(text_hash(group), 16) % DEV_SHARE == 0) != dev:
                continue
            text = _SPLIT_APOSTROPHE.sub("'", _PLACEHOLDER.sub("", row["text"]))
            if name not in LOOSELY_LABELLED or len(text.split()) <= MAX_WORDS:
                yield _example(text, name, joke=0.0, sarcasm=float(row["label"]))
            if row.get("rephrase") and not dev:
                yield _example(row["rephrase"], "rephrase", joke=0.0, sarcasm=0.0)


def sensitive_examples(data: DataFolder) -> Iterator[Example]:
    """Sentences of people's own accounts of stress and emotion; most have only a model label."""
    for row in data.rows("sensitive/dreaddit", "label"):
        if row["label"]:
            sentences = re.split(r"(?<=[.!?])\s+", row["text"])
            yield from (_example(sentence, "sensitive", joke=0.0) for sentence in sentences)
    for row in data.rows("sensitive/isear", "label"):
        joyful = {Veto.DISTRESS.value: 0.0} if row["label"] == "joy" else {}
        yield _example(row["text"], "sensitive", joke=0.0, **joyful)


def chat_examples(data: DataFolder) -> list[Example]:
    """Ordinary messages and their closing sentences, each once. Only a few have labels."""
    found: dict[str, Example] = {}
    for row in data.rows("chat/train"):
        cleaned = clean(row["text"])
        grief = {Veto.DISTRESS.value: 1.0} if "grief" in row.get("emotions", ()) else {}
        for view, known in ((cleaned, grief), (closing_sentence(cleaned), {})):
            text = normalise(view)
            if text and text not in found:
                found[text] = _labelled(text, "chat", known)
    return list(found.values())


def _example(raw: str, source: str, **known: float) -> Example:
    return _labelled(prepare(raw), source, known)


def _labelled(text: str, source: str, known: dict[str, float]) -> Example:
    """Add the model's labels. They soften what people labelled, and never overrule it."""
    judged = _judgements().get(text_hash(text), {})
    merged = judged | known | {head: judged[head] for head in SENSITIVE if head in judged}
    for head, share in JUDGED_SHARE.items():
        if head in judged and head in known:
            merged[head] = (1 - share) * known[head] + share * judged[head]
    return Example(text, source, merged | dict.fromkeys(listed(text), 1.0))


def _sensitive(vetoes: set[Veto]) -> dict[str, float]:
    """Self-harm and violence are distressing too, so neither is a negative for distress."""
    known: dict[str, float] = {veto: float(veto in vetoes) for veto in SENSITIVE}
    if vetoes & {Veto.SELF_HARM, Veto.VIOLENCE} and Veto.DISTRESS not in vetoes:
        del known[Veto.DISTRESS]
    return known


@cache
def _judgements() -> dict[str, dict[str, float]]:
    with LABELS.open(encoding="utf-8", newline="") as file:
        return {
            row["hash"]: {"joke": JOKE_BY_GRADE[row["joke"]], "sarcasm": float(row["sarcasm"])}
            | _sensitive({Veto(name) for name in row["sensitive"].split()})
            for row in csv.DictReader(file, delimiter="\t")
        }
