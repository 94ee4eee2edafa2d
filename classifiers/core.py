"""Texts in, verdicts out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from classifiers.adaptation.adjustment import Adjustment
from classifiers.bert.reader import MessageParts, Reader, Reading
from classifiers.calibration import Rates, Scores
from classifiers.deviant.model import PaperScorer
from classifiers.errors import UserError
from classifiers.guard import message as guard
from classifiers.jokes import STACKED_FEATURES, JokeScores, PaperJokeDetector, StackedJokeDetector
from classifiers.manifest import BUNDLED, Manifest
from classifiers.sarcasm import BundledSarcasmDetector, OutsideSarcasmDetector
from classifiers.text import MAX_MESSAGE_CHARS
from classifiers.verdict import Detector, Verdict, Veto

WRONG_JOKE_COST = 100
SARCASM_PER_THOUSAND = 4.0
_WARM_UP = ["Slide it in slowly. It's bigger than it looks."]


@dataclass(frozen=True)
class Classifier:
    """The cleaner, the encoder, the guard and both detectors."""

    manifest: Manifest
    reader: Reader
    jokes: StackedJokeDetector | PaperJokeDetector
    sarcasm: BundledSarcasmDetector | OutsideSarcasmDetector
    folder: Path = BUNDLED

    @classmethod
    def load(
        cls, device: str = "auto", twss_model: str = "default", sarcasm_model: str | None = None
    ) -> Self:
        """Load and warm the models. `twss_model` is `default`, `paper` or a model folder."""
        folder = BUNDLED if twss_model in ("default", "paper") else Path(twss_model)
        if not folder.is_dir():
            raise UserError(f'twss.model "{twss_model}" is not "default", "paper" or a folder.')
        manifest = Manifest.load(folder)
        classifier = cls(
            manifest,
            Reader.load(folder, device, manifest.screen),
            PaperJokeDetector(PaperScorer.load(folder))
            if twss_model == "paper"
            else StackedJokeDetector.load(folder, manifest.joke),
            OutsideSarcasmDetector.load(sarcasm_model, device, folder)
            if sarcasm_model
            else BundledSarcasmDetector(manifest.sarcasm, manifest.rates["sarcasm"]),
            folder,
        )
        classifier.classify(_WARM_UP)
        return classifier

    @property
    def version(self) -> str:
        """A name that changes whenever the scores would."""
        parts = (self.manifest, self._rates(Detector.TWSS), self._rates(Detector.SARCASM))
        described = "".join(part.model_dump_json() for part in parts)
        return hashlib.sha256(described.encode()).hexdigest()[:12]

    @property
    def teachable(self) -> list[Detector]:
        """The detectors that can learn: the paper's model and outside ones stay as published."""
        bundled = (
            isinstance(self.jokes, StackedJokeDetector),
            isinstance(self.sarcasm, BundledSarcasmDetector),
        )
        return list(compress(Detector, bundled))

    def classify(
        self, raw_texts: Sequence[str], adjustments: Sequence[Adjustment | None] | None = None
    ) -> list[Verdict]:
        """Judge messages as the platforms send them. Call it from one thread at a time."""
        if not raw_texts:
            return []
        if not adjustments or not any(adjustments):
            # The screen knows what the bundled heads would say, and nothing of other models.
            return self._judge(raw_texts, thorough=self.teachable != list(Detector))[0]
        pairs = list(zip(raw_texts, adjustments, strict=True))
        plain = iter(self.classify([text for text, adjustment in pairs if not adjustment]))
        examined = zip(
            *self.examine([text for text, adjustment in pairs if adjustment]), strict=True
        )
        return [
            adjustment.revise(*next(examined)) if adjustment else next(plain)
            for adjustment in adjustments
        ]

    def examine(self, raw_texts: Sequence[str]) -> tuple[list[Verdict], Scores]:
        """Classify without the screen, and give the vectors that an adjustment reads.

        A vector is the whole message's meaning, what the SVM read of it, and a constant 1.
        """
        verdicts, reading, jokes = self._judge(raw_texts, thorough=True)
        meanings = np.stack([reading.meanings[row] for row in reading.whole.tolist()])
        features = np.zeros((len(verdicts), len(STACKED_FEATURES)))
        for number, row in enumerate(reading.best(jokes.scores).tolist()):
            features[number] = jokes.features.get(row, 0)
        return verdicts, np.column_stack([meanings, features, np.ones(len(verdicts))])

    def _judge(
        self, raw_texts: Sequence[str], *, thorough: bool
    ) -> tuple[list[Verdict], Reading, JokeScores]:
        too_long = [len(raw) > MAX_MESSAGE_CHARS for raw in raw_texts]
        messages = [
            MessageParts.of("" if refused else raw)
            for raw, refused in zip(raw_texts, too_long, strict=True)
        ]
        reading = self.reader.read(messages, thorough=thorough)
        vetoes = guard.vetoes(reading, self.manifest.guard)
        jokes = self.jokes.judge(reading)
        sarcasm = self.sarcasm.judge(messages, reading).tolist()
        best = reading.best(jokes.scores).tolist()
        verdicts = []
        for number, (message, row) in enumerate(zip(messages, best, strict=True)):
            if reading.texts[row]:
                sentence = message.whole if row == reading.whole[number] else message.closing
                scores = float(jokes.scores[row]), sarcasm[number]
                reasons = jokes.reasons.get(row, ())
                verdicts.append(Verdict(*scores, vetoes[number], sentence, reasons))
            else:
                verdicts.append(Verdict(0.0, 0.0, Veto.TOO_LONG if too_long[number] else None))
        return verdicts, reading, jokes

    def default_threshold(self, detector: Detector) -> float:
        """Return the threshold for a 100:1 cost, or the one that 4 in 1,000 messages pass."""
        if detector is Detector.TWSS:
            return WRONG_JOKE_COST / (WRONG_JOKE_COST + 1)
        return self.threshold_for(detector, SARCASM_PER_THOUSAND)

    def rate(self, detector: Detector, threshold: float) -> float:
        """Return the actions to expect per 1,000 ordinary messages."""
        return self._rates(detector).at(threshold)

    def threshold_for(self, detector: Detector, rate: float) -> float:
        """Return the threshold that gives so many actions per 1,000 ordinary messages."""
        return self._rates(detector).threshold_for(rate)

    def _rates(self, detector: Detector) -> Rates:
        if detector is Detector.SARCASM:
            return self.sarcasm.rates
        return self.manifest.rates[
            "paper" if isinstance(self.jokes, PaperJokeDetector) else "default"
        ]
