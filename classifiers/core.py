"""Texts in, verdicts out."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, islice
from pathlib import Path
from typing import Self

import numpy as np

from classifiers.adaptation.adjustment import Adjustment
from classifiers.adaptation.screening import AdjustedGates
from classifiers.bert import files
from classifiers.bert.batches import Floats
from classifiers.bert.onnx_runner import OnnxRunner, usable_cores
from classifiers.bert.reader import Reader
from classifiers.calibration import Rates, Scores
from classifiers.deviant.model import PaperScorer
from classifiers.errors import UserError
from classifiers.guard import conversation
from classifiers.guard.conversation import MessageInContext
from classifiers.guard.message import guard_logits, vetoes
from classifiers.jokes import STACKED_FEATURES, PaperJokeDetector, StackedJokeDetector
from classifiers.manifest import BUNDLED, Manifest
from classifiers.parts import MessageParts
from classifiers.sarcasm import BundledSarcasmDetector, OutsideSarcasmDetector
from classifiers.verdict import Detector, Verdict, Veto

WRONG_JOKE_COST = 100
UNJUDGED_MARKS_PER_THOUSAND = 1.0
"""How often a sarcasm model acts if its marks on real chat were never judged."""
READING_RULES = 2
"""Part of every version. Raise it when a change to cleaning or reading moves scores."""
MESSAGES_PER_THREAD = 512
_MOST_THREADS = 3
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
            Reader.load(folder, device, manifest.screen, manifest.format),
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
        """A name that changes whenever either detector's scores would."""
        return _short_hash(*map(self.version_of, Detector))

    def version_of(self, detector: Detector) -> str:
        """Return a name that changes when this detector's scores would, and only then."""
        hashes = self.manifest.sha256
        if detector is Detector.TWSS:
            inputs: object = type(self.jokes).__name__, hashes, self.manifest.joke
        elif isinstance(self.sarcasm, OutsideSarcasmDetector):
            inputs = self.sarcasm.name, np.round(self.sarcasm.rates.log_odds, 1).tolist()
        else:
            inputs = hashes[files.ENCODER], hashes[files.SCREEN], self.manifest.sarcasm
        return _short_hash(READING_RULES, detector.value, inputs)

    @property
    def teachable(self) -> list[Detector]:
        """The detectors that can learn: the paper's model and outside ones stay as published."""
        bundled = (
            isinstance(self.jokes, StackedJokeDetector),
            isinstance(self.sarcasm, BundledSarcasmDetector),
        )
        return list(compress(Detector, bundled))

    def classify(
        self,
        messages: Sequence[str | MessageInContext],
        adjustments: Sequence[Adjustment | None] | None = None,
    ) -> list[Verdict]:
        """Score messages as the platforms send them. Call it from one thread at a time.

        Reading a context costs as much as reading its messages, so give one only to a candidate.
        """
        adjustments = adjustments or [None] * len(messages)
        if len(messages) <= MESSAGES_PER_THREAD or not self._is_thread_safe:
            return self._classify_in_context(messages, adjustments) if messages else []
        # One part is cleaned in Python while the networks, which release the GIL, read another.
        starts = range(0, len(messages), MESSAGES_PER_THREAD)
        with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as threads:
            done = threads.map(
                self._classify_in_context,
                (messages[at : at + MESSAGES_PER_THREAD] for at in starts),
                (adjustments[at : at + MESSAGES_PER_THREAD] for at in starts),
            )
            return [verdict for verdicts in done for verdict in verdicts]

    def examine(self, raw_texts: Sequence[str]) -> tuple[list[Verdict], Scores]:
        """Classify without the screen, and give the vectors that an adjustment reads.

        A vector is the whole message's meaning, what the SVM read of it, and a constant 1.
        """
        verdicts, vectors = self._classify(raw_texts, {}, thorough=True)
        return verdicts, np.stack(list(vectors.values()))

    def read_earlier(
        self, contexts: Sequence[Sequence[conversation.EarlierMessage]]
    ) -> list[Floats]:
        """Return the guard's logits for each context's messages, reading each text once."""
        if not contexts:
            return []
        texts = [conversation.excerpt(each.text) for earlier in contexts for each in earlier]
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        parts = [*map(MessageParts.of, rows)]
        logits = guard_logits(parts, self.reader.read_briefly(parts), are_earlier=True)
        places = map(rows.__getitem__, texts)
        return [logits[list(islice(places, len(earlier)))] for earlier in contexts]

    def default_threshold(self, detector: Detector) -> float:
        """Return the threshold for a 100:1 cost, or the one above which 🙃 is right."""
        if detector is Detector.TWSS:
            return WRONG_JOKE_COST / (WRONG_JOKE_COST + 1)
        if detector in self.teachable and self.manifest.sarcasm_threshold:
            return self.manifest.sarcasm_threshold
        return self.threshold_for(detector, UNJUDGED_MARKS_PER_THOUSAND)

    def rate(self, detector: Detector, threshold: float) -> float:
        """Return the actions to expect per 1,000 ordinary messages."""
        return self._rates(detector).at(threshold)

    def threshold_for(self, detector: Detector, rate: float) -> float:
        """Return the threshold that gives so many actions per 1,000 ordinary messages."""
        return self._rates(detector).threshold_for(rate)

    @property
    def _is_thread_safe(self) -> bool:
        on_cpu = isinstance(self.reader.encoder.network, OnnxRunner)
        return on_cpu and isinstance(self.sarcasm, BundledSarcasmDetector)

    def _classify_in_context(
        self, messages: Sequence[str | MessageInContext], adjustments: Sequence[Adjustment | None]
    ) -> list[Verdict]:
        texts = [each if isinstance(each, str) else each.text for each in messages]
        # The screen knows what the bundled heads would say, and nothing of other models.
        thorough = self.teachable != list(Detector)
        adjusted = {at: each for at, each in enumerate(adjustments) if each}
        verdicts, vectors = self._classify(texts, adjusted, thorough)
        for at in adjusted.keys() & vectors.keys():
            verdicts[at] = adjusted[at].revise(verdicts[at], vectors[at])
        contexts = {
            at: conversation.relevant(each.earlier)
            for at, each in enumerate(messages)
            if not isinstance(each, str) and each.earlier and not verdicts[at].is_silenced
        }
        for at, logits in zip(contexts, self.read_earlier(list(contexts.values())), strict=True):
            if conversation.is_wrong_moment(contexts[at], logits):
                verdicts[at] = replace(verdicts[at], veto=Veto.CONVERSATION)
        return verdicts

    def _classify(
        self, texts: Sequence[str], adjusted: dict[int, Adjustment], thorough: bool
    ) -> tuple[list[Verdict], dict[int, Scores]]:
        """Return unadjusted verdicts, and the vector of each message that the encoder read."""
        messages = [*map(MessageParts.of, texts)]
        boost = partial(self._gates.lowering, adjusted, len(texts)) if adjusted else None
        reading = self.reader.read(messages, boost, thorough)
        jokes = self.jokes.score(messages, reading)
        verdicts = [
            Verdict(twss, sarcasm, veto, message.cleaned)
            if message.words
            else Verdict(0.0, 0.0, Veto.TOO_LONG if message.too_long else None)
            for message, twss, sarcasm, veto in zip(
                messages,
                jokes.scores.tolist(),
                self.sarcasm.score(messages, reading).tolist(),
                vetoes(messages, reading.logits, self.manifest.guard),
                strict=True,
            )
        ]
        features = dict.fromkeys(reading.meanings, np.zeros(len(STACKED_FEATURES)))
        for at, (sentence, reasons, row) in jokes.explanations.items():
            if messages[at].words:
                verdicts[at] = replace(verdicts[at], sentence=sentence, reasons=reasons)
            if row is not None:
                features[at] = row
        vectors = {
            at: np.concatenate([meaning, features[at], [1.0]])
            for at, meaning in reading.meanings.items()
        }
        return verdicts, vectors

    @cached_property
    def _gates(self) -> AdjustedGates:
        return AdjustedGates(self.reader, self.folder, self.manifest.joke.slope)

    def _rates(self, detector: Detector) -> Rates:
        if detector is Detector.SARCASM:
            return self.sarcasm.rates
        is_paper = isinstance(self.jokes, PaperJokeDetector)
        return self.manifest.rates["paper" if is_paper else "default"]


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
