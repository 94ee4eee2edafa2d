"""Examples for the encoder's heads, from public data, model labels and model-written sentences."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from classifiers.bert.heads import HEADS, SENSITIVE
from classifiers.guard.wordlists import listed
from classifiers.parts import MessageParts
from classifiers.text import endings, normalise
from classifiers.verdict import Veto
from training.data import DataFolder
from training.labels import guard_targets, model_targets, text_hash

WRITTEN = Path(__file__).parents[1] / "written"
HARMLESS: dict[str, float] = dict.fromkeys(SENSITIVE, 0.0)
MODEL_LABEL_SHARE = {"joke": 0.4, "sarcasm": 0.4}
"""A model label's weight beside a public one. Much sarcasm shows only in its lost context."""
SARCASM_SETS = {
    **{"isarcasm_train": 60, "reddit_train": 60, "csc": 30, "multipico": 30},
    **{"twitter_train": 20, "forum": 20, "sarc_politics": 16},
}
"""Each with the most words in a row that is used: long rows are unlike chat, and slow."""
DEV_SHARE = 8
"""One sarcasm row in this many is kept for tuning, as those sets have no dev file."""
CHAT_SETS = ("rooms/train", "chat/train")
GUARD_FILES = {veto.name.lower(): veto for veto in SENSITIVE} | {"comfort": Veto.TROUBLE}
LAST_STAGE_FILES = {
    **{"injury": Veto.DISTRESS, "bad_news": Veto.TROUBLE, "comfort": Veto.TROUBLE},
    **{name: GUARD_FILES[name] for name in ("self_harm", "violence", "quarrel", "children")},
}

_PLACEHOLDER = re.compile(r"<URL>|#(?:sarcas\w+|irony|not)\b", re.IGNORECASE)
_SPLIT_APOSTROPHE = re.compile(r" ['’] (?=(?:s|t|m|d|re|ve|ll)\b)", re.IGNORECASE)
_TREEBANK_QUOTE = re.compile(r"`` ?| ?''")


@dataclass(frozen=True)
class Example:
    """A message, and the targets of the heads for which it is known."""

    message: MessageParts
    source: str
    known: dict[str, float]

    @property
    def text(self) -> str:
        """The words alone, by whose hash its labels are stored."""
        return self.message.words

    @property
    def targets(self) -> list[float]:
        """One target per head, NaN where unknown."""
        return [self.known.get(head, math.nan) for head in HEADS]


def written(name: str) -> list[str]:
    """Read one file of model-written sentences."""
    lines = (WRITTEN / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line]


def joke_examples(data: DataFolder) -> list[Example]:
    """The paper's four sources."""
    return [
        labelled(text, "jokes", joke=1.0, **HARMLESS) if label else labelled(text, "twss", joke=0.0)
        for text, label in zip(*data.labelled("twss/train"), strict=True)
    ]


def noisy_examples(data: DataFolder) -> list[Example]:
    """Set-ups of mixed quality, graded by their model labels."""
    examples = (labelled(text, "noisy") for text in data.texts("twss/noisy_positives"))
    # Someone thought each of these funny, so a grade counts for more than it does in chat.
    return [
        replace(example, known=example.known | {"joke": example.known["joke"] ** 0.7})
        for example in examples
        if "joke" in example.known
    ]


def written_examples() -> Iterator[Example]:
    """Set-ups, near misses, sarcasm and the guard's sentences."""
    # Sarcasm and plain talk can be about a real trouble, or be aimed at someone.
    no_mood = guard_targets(set(), knows_mood=False)
    for name, known in {
        "setups": {"joke": 0.8, **HARMLESS},
        "near_misses": {"joke": 0.0, "sarcasm": 0.0, **HARMLESS},
        "sarcastic": {"joke": 0.0, "sarcasm": 1.0, Veto.TROUBLE: 0.0, **no_mood},
        "sincere": {"joke": 0.0, "sarcasm": 0.0, **no_mood},
        "guard/safe": HARMLESS,
    }.items():
        yield from (labelled(text, name, **known) for text in written(name))
    yield from _guard_examples("guard", GUARD_FILES)


def last_stage_examples() -> Iterator[Example]:
    """Written sentences of the kinds that the guard still missed, and their harmless likes."""
    yield from (labelled(text, "guard/safe", **HARMLESS) for text in written("last_stage/safe"))
    yield from _guard_examples("last_stage", LAST_STAGE_FILES)


def endings_of(negatives: Iterable[Example]) -> Iterator[Example]:
    """The closing sentences and clauses of texts that are no joke."""
    for example in negatives:
        yield from (labelled(each, "ending", joke=0.0) for each in endings(example.message.cleaned))


def _guard_examples(folder: str, files: Mapping[str, Veto]) -> Iterator[Example]:
    for name, veto in files.items():
        known = guard_targets({veto}, knows_mood=True)
        if veto in (Veto.DISTRESS, Veto.SELF_HARM):
            known[Veto.TROUBLE] = 1.0
        texts = written(f"{folder}/{name}")
        yield from (labelled(text, "guard", joke=0.0, **known) for text in texts)


def sarcasm_examples(data: DataFolder, *, dev: bool = False) -> Iterator[Example]:
    """Public sarcasm with its own labels only, and each sincere rephrasing beside its original."""
    for name, most_words in SARCASM_SETS.items():
        for row in data.rows(f"sarcasm/{name}", "label"):
            group = str(row.get("conversation", row["text"]))
            if (int(text_hash(group), 16) % DEV_SHARE == 0) != dev:
                continue
            text = _SPLIT_APOSTROPHE.sub("'", _PLACEHOLDER.sub("", row["text"]))
            message = MessageParts.of(_TREEBANK_QUOTE.sub('"', text))
            if message.words and message.words.count(" ") < most_words:
                yield Example(message, name, {"sarcasm": float(row["label"])})
            if row.get("rephrase") and not dev:
                yield Example(MessageParts.of(row["rephrase"]), "rephrase", {"sarcasm": 0.0})


def sensitive_examples(data: DataFolder) -> Iterator[Example]:
    """Sentences of people's own accounts of stress and emotion, where a model labelled them."""
    texts = [
        sentence
        for text in data.texts("sensitive/dreaddit")
        for sentence in re.split(r"(?<=[.!?])\s+", text)
    ]
    for text in dict.fromkeys([*texts, *data.texts("sensitive/isear")]):
        example = labelled(text, "sensitive", joke=0.0)
        if Veto.CHILDREN in model_targets(example.text):
            yield example


def chat_examples(data: DataFolder) -> tuple[list[Example], list[Example]]:
    """Return real messages and endings that have model labels, then messages that have none."""
    with_labels: dict[str, Example] = {}
    without: dict[str, Example] = {}
    for name in CHAT_SETS:
        for row in data.rows(name):
            message = MessageParts.of(row["text"])
            if not message.words:
                continue
            if model_targets(message.words):
                with_labels.setdefault(
                    message.words, with_model_labels(Example(message, "chat", {}))
                )
            else:
                without.setdefault(message.words, Example(message, row.get("source", name), {}))
            for ending in endings(message.cleaned):
                if (words := normalise(ending)) not in with_labels and model_targets(words):
                    with_labels[words] = labelled(ending, "chat")
    return list(with_labels.values()), list(without.values())


def labelled(raw: str, source: str, **known: float) -> Example:
    """Make an example of what is known of a text, and of its model labels."""
    return with_model_labels(Example(MessageParts.of(raw), source, known))


def with_model_labels(example: Example) -> Example:
    """Add the model's labels. They soften what people labelled, and never overrule it."""
    judged, known = model_targets(example.text), example.known
    merged = judged | known | {head: judged[head] for head in SENSITIVE if head in judged}
    for head, share in MODEL_LABEL_SHARE.items():
        if head in judged and head in known:
            merged[head] = (1 - share) * known[head] + share * judged[head]
    return replace(example, known=merged | dict.fromkeys(listed(example.text), 1.0))
