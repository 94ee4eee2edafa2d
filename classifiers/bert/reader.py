"""Decides which parts of a message the encoder reads, and reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from classifiers.bert import files
from classifiers.bert.batches import Floats, Ids, Runner
from classifiers.bert.encoder import Encoder, read_windows
from classifiers.bert.heads import JOKE, SARCASM
from classifiers.bert.onnx_runner import OnnxRunner
from classifiers.calibration import Scores
from classifiers.text import clean, closing_sentence, normalise, quoted

SCREEN_TOKENS_PER_BATCH = 2048


class MessageParts(NamedTuple):
    """The parts of a message, cleaned. Any of them may be empty."""

    whole: str
    closing: str
    """The closing sentence, when there is more than one."""
    quote: str

    @classmethod
    def of(cls, raw: str) -> Self:
        """Clean and divide a raw message."""
        whole = clean(raw)
        closing = closing_sentence(whole)
        return cls(whole, closing if closing != whole else "", quoted(raw))


@dataclass(frozen=True)
class Reading:
    """One row per distinct part of each message. A missing part has its whole message's row."""

    texts: list[str]
    """Normalised."""
    logits: Floats
    """The encoder's, or the screen's for a row that it dismissed."""
    meanings: dict[int, Floats]
    """The vector that the heads read, for each row that reached the encoder."""
    whole: Ids
    """Each message's row; `closing` and `quote` likewise."""
    closing: Ids
    quote: Ids

    def best(self, scores: Scores | Floats) -> Ids:
        """Return each message's better row for the joke, given a score for every row."""
        return np.where(scores[self.closing] > scores[self.whole], self.closing, self.whole)


@dataclass(frozen=True)
class Reader:
    """A small screen dismisses plain chat, and the encoder reads the rest."""

    encoder: Encoder
    screen: Runner
    gates: Floats
    """For the joke and for sarcasm. What neither finds plausible is guarded by the screen."""

    @classmethod
    def load(cls, folder: Path, device: str, gates: Sequence[float]) -> Self:
        """Load both networks. The screen is too small to gain from a GPU."""
        screen = OnnxRunner(folder / files.SCREEN, SCREEN_TOKENS_PER_BATCH)
        return cls(Encoder.load(folder, device), screen, np.array(gates, np.float32))

    def read(self, messages: Sequence[MessageParts], *, thorough: bool = False) -> Reading:
        """Read one or more messages. `thorough` sends every part to the encoder."""
        texts: list[str] = []
        rows = np.empty((len(messages), len(MessageParts._fields)), np.int64)
        for number, message in enumerate(messages):
            rows[number] = len(texts)
            for column, part in enumerate(message):
                if part or column == 0:
                    rows[number, column] = len(texts)
                    texts.append(normalise(part))
        whole, closing, quote = rows.T
        tokens = self.encoder.tokenise(texts)
        logits = read_windows(self.screen, tokens)[0]
        plausible = (logits[:, [JOKE, SARCASM]] > self.gates) | thorough
        wanted = np.zeros(len(texts), bool)
        wanted[closing] = plausible[closing, JOKE]
        # Whichever part is of interest, the guard must read the whole message and its quotes.
        of_interest = plausible[whole].any(1) | wanted[closing]
        wanted[whole] = wanted[quote] = of_interest
        chosen = np.flatnonzero(wanted).tolist()
        meanings = {}
        if chosen:
            logits[chosen], vectors = read_windows(
                self.encoder.network, [tokens[at] for at in chosen]
            )
            meanings = dict(zip(chosen, vectors, strict=True))
        return Reading(texts, logits, meanings, whole, closing, quote)
