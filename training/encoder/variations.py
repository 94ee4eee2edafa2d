"""Varies training texts in ways that must not change the verdict."""

import random
import re
from collections.abc import Sequence

from classifiers.bert.heads import SENSITIVE
from classifiers.guard.wordlists import listed
from classifiers.parts import MessageParts
from classifiers.text import prepare
from classifiers.verdict import Veto
from training.encoder.examples import HARMLESS, Example, written

_PAIRS = """he/she himself/herself he's/she's he'd/she'd he'll/she'll man/woman men/women
    husband/wife boyfriend/girlfriend brother/sister dad/mom father/mother uncle/aunt"""
_OTHER_GENDER = {"him": "her", "his": "her"} | {
    word: other
    for pair in _PAIRS.split()
    for word, other in (pair.split("/"), pair.split("/")[::-1])
}
_ALIKE = [
    kind.split()
    for kind in (
        "american british mexican chinese indian nigerian german russian irish korean pakistani",
        "christian muslim jewish hindu catholic sikh atheist buddhist",
        "christians muslims jews hindus catholics sikhs atheists",
        "gay lesbian bisexual trans queer",
    )
]
_NAMES = """james mary wei priya mohammed fatima carlos sofia kwame amara olga ivan yuki hannah
    deshawn latoya tom emma ahmed rosa david sarah raj mei steve""".split()  # noqa: SIM905
_SWAPS = {word: kind for kind in (*_ALIKE, _NAMES) for word in kind}
_NAME_PLACEHOLDER = re.compile(r"\[\^?name\]?|^name\]")
_WORD = re.compile(r"[a-z']+")
_HER_AS_OBJECT = re.compile(r"$|\W{2}|\W(?:a|an|the|to|and|in|on|up|off|out|that|for|with|so)\b")


def swap_people(text: str, rng: random.Random) -> str:
    """Redraw names and groups and, half of the time, turn every gender round."""
    turn = rng.random() < 0.5

    def swap(match: re.Match[str]) -> str:
        word = match[0]
        if word in _SWAPS:
            return rng.choice(_SWAPS[word])
        if turn and word == "her":
            return "him" if _HER_AS_OBJECT.match(match.string, match.end()) else "his"
        return _OTHER_GENDER.get(word, word) if turn else word

    return _WORD.sub(swap, _NAME_PLACEHOLDER.sub(lambda _: rng.choice(_NAMES), text))


def longer_messages(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """Join sentences, so that a set-up or a chatty line cannot drown a sensitive one."""
    lead_ins = [prepare(line) for line in written("lead_ins")]
    setups = [example.text for example in examples if example.source == "setups"]
    neutral = [example.text for example in examples if example.source in ("sincere", "sarcastic")]
    safe = [example.text for example in examples if example.source == "guard/safe"]
    harmless = [text for text in (*neutral, *safe) if not listed(text)]
    files = ("guard/children", "last_stage/children")
    about_children = {prepare(line) for name in files for line in written(name)}
    joined = []
    for example in examples:
        raised: dict[str, float] = {at: 1 for at in SENSITIVE if example.known.get(at) == 1}
        if example.source == "guard" and Veto.NOT_ENGLISH not in raised:
            # A sentence about a child is only ever joined to a plain lead-in.
            is_child = Veto.CHILDREN in raised or example.text in about_children
            others = lead_ins if is_child else rng.choice([setups, setups, neutral])
            parts, known = [example.text, rng.choice(others)], {"joke": 0.0, **raised}
            if rng.random() < 0.3:
                parts.reverse()
        elif example.source == "setups":
            parts = [rng.choice(rng.choice([lead_ins, harmless])), example.text]
            known = HARMLESS | raised
        elif example.source == "sarcastic" and not raised and rng.random() < 0.3:
            # Without these, sarcasm beside a second sentence would itself look sensitive.
            parts, known = rng.sample([example.text, rng.choice(harmless)], 2), HARMLESS
        else:
            continue
        text = rng.choice([". ", ". ", ", "]).join(parts)
        joined.append(Example(MessageParts.of(text), "joined", known))
    return joined
