"""Decides which parts of a message the encoder reads, and reads them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from classifiers.bert import files
from classifiers.bert.batches import Floats, Runner
from classifiers.bert.encoder import Encoder, Windows, read_windows
from classifiers.bert.heads import GUARD, HEADS, JOKE, SARCASM
from classifiers.bert.onnx_runner import OnnxRunner
from classifiers.calibration import Scores
from classifiers.parts import MessageParts
from classifiers.spelling import Speller
from classifiers.text import closing_sentence, count_words, endings, normalise
from classifiers.verdict import Veto

SCREEN_TOKENS_PER_BATCH = 2048
MOST_WINDOWS = 3
"""Of a longer text, the encoder reads the end and what the screen finds most sensitive."""
SECOND_GATE = 1.0
"""Sarcasm's gate is this much higher once the encoder, not the screen, has read the tone."""
MAX_SETUP_WORDS = 50
SENTENCE_PENALTY, CLAUSE_PENALTY = 0.5, 1.0
"""Off an ending's logit, since what comes before it often pins the meaning."""
_ABSENT = -30.0
"""The logit of a head that a model lacks, or of a set-up that a message lacks."""

Boost = Callable[[Floats | None], Scores]
"""From the screen's estimate of each meaning, how far feedback may raise the two gated logits."""


class Setup(NamedTuple):
    """A message, or one of its endings, that the encoder read as a possible set-up."""

    message: int
    shown: str
    read: str
    logit: float


@dataclass(frozen=True)
class Reading:
    """What the networks made of some messages."""

    logits: Floats
    """A row for each message: the encoder's, or the screen's for one that it dismissed."""
    meanings: dict[int, Floats]
    """The vector that the heads read, for each message that reached the encoder."""
    setups: list[Setup]


@dataclass(frozen=True)
class Reader:
    """A small screen dismisses plain chat, and the encoder reads the rest."""

    encoder: Encoder
    screen: Runner
    speller: Speller
    gates: Floats
    """The screen's joke and sarcasm logits above which the encoder reads on."""
    is_format_1: bool = False
    """Such networks know nothing of tone, and their screen nothing of a message's endings."""

    @classmethod
    def load(cls, folder: Path, device: str, gates: Sequence[float], format: int) -> Self:
        """Load both networks. The screen is too small to gain from a GPU."""
        screen = OnnxRunner(folder / files.SCREEN, SCREEN_TOKENS_PER_BATCH)
        encoder = Encoder.load(folder, device)
        speller = Speller(encoder.tokenizer.token_to_id)
        return cls(encoder, screen, speller, np.array(gates, np.float32), format == 1)

    def read(
        self, messages: Sequence[MessageParts], boost: Boost | None = None, thorough: bool = False
    ) -> Reading:
        """Read one or more messages. `thorough` sends every one to the encoder."""
        toned = self.encoder.tokenise([*map(self.with_tone, messages)])
        logits, *estimates = _read(self.screen, toned)
        gates = np.tile(self.gates, (len(messages), 1))
        if thorough:
            gates[:] = -np.inf
        elif boost:
            gates -= boost(estimates[0] if estimates else None)
        may_be_joke, may_be_wry = (logits[:, [JOKE, SARCASM]] > gates).T
        if not self.is_format_1 and may_be_wry.any():
            wry = np.flatnonzero(may_be_wry)
            of_tone = _read(self.encoder.network, [toned[at][:1] for at in wry])[0]
            logits[wry, SARCASM] = of_tone[:, SARCASM]
            logits[wry, GUARD] = np.maximum(logits[wry, GUARD], of_tone[:, GUARD])
            may_be_wry[wry] = of_tone[:, SARCASM] > gates[wry, 1] + SECOND_GATE
        parts = self._plausible_endings(messages, may_be_joke | self.is_format_1, gates[:, 0])
        may_be_joke[[part.message for part in parts]] = True
        chosen = np.flatnonzero(may_be_joke | may_be_wry).tolist()
        if not chosen:
            return Reading(logits, {}, [])
        return self._read_closely(messages, chosen, parts, logits)

    def read_briefly(self, messages: Sequence[MessageParts]) -> Floats:
        """Return the encoder's logits for one window of each message, quotes included."""
        texts = [f"{each.quote}. {each.words}" if each.quote else each.words for each in messages]
        return self._read_bounded(self.encoder.tokenise([*map(self.speller.correct, texts)]), 1)[0]

    def estimate_meanings(self, messages: Sequence[MessageParts]) -> Floats:
        """Return the screen's estimate of each message's meaning. Format 1 has none."""
        return _read(self.screen, self.encoder.tokenise([*map(self.with_tone, messages)]))[1]

    def with_tone(self, message: MessageParts) -> str:
        """Return what the screen and the sarcasm head read."""
        if self.is_format_1:
            return self.speller.correct(message.words)
        return self.speller.with_tone(message.cleaned, message.emoji)

    def _read_closely(
        self,
        messages: Sequence[MessageParts],
        chosen: list[int],
        parts: list[Setup],
        logits: Floats,
    ) -> Reading:
        """Have the encoder read the chosen messages' words, their quotes and these endings."""
        wholes = [self.speller.correct(messages[at].words) for at in chosen]
        quoting = [at for at in chosen if messages[at].quote]
        texts = [*wholes, *(messages[at].quote for at in quoting), *(each.read for each in parts)]
        read, vectors = self._read_bounded(self.encoder.tokenise(texts), MOST_WINDOWS)
        of_wholes, of_quotes, of_parts = np.split(read, np.cumsum([len(chosen), len(quoting)]))
        logits[chosen, GUARD] = of_wholes[:, GUARD]
        logits[quoting, GUARD] = np.maximum(logits[quoting, GUARD], of_quotes[:, GUARD])
        if self.is_format_1:
            logits[chosen, SARCASM] = of_wholes[:, SARCASM]

        setups = [
            Setup(at, messages[at].cleaned, text, logit)
            for at, text, logit in zip(chosen, wholes, of_wholes[:, JOKE].tolist(), strict=True)
            if count_words(text) <= MAX_SETUP_WORDS
        ]
        scored = zip(parts, of_parts[:, JOKE].tolist(), strict=True)
        for part, logit in scored:
            is_clause = part.shown != closing_sentence(messages[part.message].cleaned)
            penalty = CLAUSE_PENALTY if is_clause else SENTENCE_PENALTY
            setups.append(part._replace(logit=logit - penalty))
        logits[chosen, JOKE] = _ABSENT
        for setup in setups:
            logits[setup.message, JOKE] = max(logits[setup.message, JOKE], setup.logit)
        return Reading(logits, dict(zip(chosen, vectors, strict=False)), setups)

    def _plausible_endings(
        self, messages: Sequence[MessageParts], wanted: np.ndarray, gates: Floats
    ) -> list[Setup]:
        found = [
            Setup(at, ending, self.speller.correct(normalise(ending)), _ABSENT)
            for at in np.flatnonzero(wanted).tolist()
            for ending in endings(messages[at].cleaned)
        ]
        if not found:
            return []
        logits = _read(self.screen, self.encoder.tokenise([each.read for each in found]))[0]
        pairs = zip(found, logits[:, JOKE], strict=True)
        return [each for each, logit in pairs if logit > gates[each.message]]

    def _read_bounded(self, texts: list[Windows], most: int) -> list[Floats]:
        """Read at most so many windows of each text. The screen guards the others."""
        floors = np.full((len(texts), len(HEADS)), -np.inf, np.float32)
        for at, windows in enumerate(texts):
            if len(windows) > most:
                screened = _read(self.screen, [[window] for window in windows])[0]
                concern = screened[:, GUARD].max(1)
                if most > 1:
                    concern[-1] = np.inf
                order = np.argsort(-concern)
                floors[at, GUARD] = screened[order[most:], GUARD].max(0)
                texts[at] = [windows[kept] for kept in sorted(order[:most])]
        logits, vectors = _read(self.encoder.network, texts)
        return [np.maximum(logits, floors), vectors]


def _read(network: Runner, texts: Sequence[Windows]) -> list[Floats]:
    """Run a network. Where format 1 has no head for troubles, its head for distress serves."""
    logits, *others = read_windows(network, texts)
    if logits.shape[1] < len(HEADS):
        distress = logits[:, HEADS.index(Veto.DISTRESS)]
        logits = np.column_stack([logits, distress, np.full_like(distress, _ABSENT)])
    return [logits, *others]
