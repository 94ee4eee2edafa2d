"""A language model's labels of public rows, stored by hash. The README beside this defines them."""

import hashlib
from functools import cache
from pathlib import Path
from statistics import fmean

from classifiers.bert.heads import SENSITIVE
from classifiers.verdict import Veto

LABELS = Path(__file__).parent
LAST_STAGE_LABELS = LABELS / "last_stage"
"""Of chat that still fooled the encoder after its other stages."""
JOKE_BY_GRADE = {"0": 0.0, "1": 0.15, "2": 0.85, "3": 1.0}
MOODS = (Veto.TROUBLE, Veto.QUARREL)
_GRAVE = {Veto.SELF_HARM, Veto.VIOLENCE, Veto.DISTRESS}


def text_hash(text: str) -> str:
    """Name a text without quoting it."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def read_labels(path: Path) -> dict[str, list[str]]:
    """Read a file of hashes, each with its labels."""
    _header, *rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return {name: labels.split() for name, labels in rows}


def model_targets(words: str, folder: Path = LABELS) -> dict[str, float]:
    """Return a target for each head that the text was labelled for, averaging its passes."""
    name, targets = text_hash(words), {}
    if grades := read_labels(folder / "joke.tsv").get(name):
        targets["joke"] = fmean(JOKE_BY_GRADE[grade] for grade in grades)
    if grades := read_labels(folder / "sarcasm.tsv").get(name):
        targets["sarcasm"] = fmean(map(float, grades))
    if (kinds := read_labels(LABELS / "sensitive.tsv").get(name)) is not None:
        targets |= guard_targets({*map(Veto, kinds)}, knows_mood=False)
    if (kinds := read_labels(folder / "mood.tsv").get(name)) is not None:
        in_mood_pass = guard_targets({*map(Veto, kinds)}, knows_mood=True)
        targets |= {head: fmean([at, targets.get(head, at)]) for head, at in in_mood_pass.items()}
    return targets


def guard_targets(vetoes: set[Veto], *, knows_mood: bool) -> dict[str, float]:
    """Return the guard's targets for a text of these kinds, leaving out any that may overlap."""
    targets: dict[str, float] = {veto: float(veto in vetoes) for veto in SENSITIVE}
    unknown = set() if knows_mood else set(MOODS)
    if vetoes & _GRAVE:
        unknown |= {Veto.DISTRESS, Veto.TROUBLE}
    if Veto.TROUBLE in vetoes:
        unknown.add(Veto.DISTRESS)
    if vetoes & {Veto.HATE, Veto.VIOLENCE}:
        unknown.add(Veto.QUARREL)
    return {head: target for head, target in targets.items() if target or head not in unknown}
