"""Calibrates a bundle on dev data, through the code that serves it, and writes its manifest."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from classifiers.bert import files
from classifiers.bert.encoder import read_windows
from classifiers.bert.heads import JOKE, SARCASM
from classifiers.bert.reader import Reader
from classifiers.calibration import Rates, Scale, Scores, logit, sigmoid
from classifiers.core import Classifier
from classifiers.deviant.linear import LinearModel
from classifiers.deviant.model import DEVIANT_FILES, Deviant, PaperScorer
from classifiers.errors import UserError
from classifiers.jokes import (
    STACKED_FEATURES,
    STACKED_MODEL_FILE,
    PaperJokeDetector,
    StackedJokeDetector,
    stacked_rows,
)
from classifiers.manifest import FORMAT, Manifest, digest
from classifiers.parts import MessageParts
from classifiers.sarcasm import ORDINARY_FILE, BundledSarcasmDetector
from classifiers.verdict import Detector, Veto
from training.data import DataFolder
from training.encoder.examples import sarcasm_examples, written
from training.judgements import is_right

BUNDLE_FILES = (
    *(files.ENCODER, files.CONFIG, files.SCREEN, files.TOKENIZER),
    *(*DEVIANT_FILES, STACKED_MODEL_FILE, ORDINARY_FILE),
)
GUARD_CUTOFFS = {
    Veto.SELF_HARM: -3.0,
    Veto.DISTRESS: -2.0,
    Veto.VIOLENCE: -2.0,
    Veto.HATE: -1.0,
    Veto.CHILDREN: -2.5,
    Veto.EXPLICIT: 1.0,
    Veto.NOT_ENGLISH: -0.5,
    Veto.TROUBLE: -1.0,
    Veto.QUARREL: -1.0,
}
"""Logits, chosen on the guard's dev set and the dev jokes."""
SCREEN_PASSES = {JOKE: 0.03, SARCASM: 0.04}
"""The share of chat that the screen hands on for each detector."""
MARKS_RIGHT = 0.45
"""The share of 🙃 on judged chat that must be right at sarcasm's default threshold.

No score reaches a much higher share on rooms/dev, short of silence.
"""
TYPICAL_SAMPLE = 3000
ORDINARY_LINES = 1000


def calibrate(data: DataFolder, bundle: Path, svm_weights: Scores, seed: int) -> None:
    """Finish a bundle that holds the encoder, the screen and DEviaNT's files."""
    rooms = data.texts("rooms/dev")
    chat = rooms + data.texts("chat/dev")
    gates = _gates(Reader.load(bundle, "cpu", (), FORMAT), chat)
    reader = Reader.load(bundle, "cpu", gates, FORMAT)
    jokes = _joke_detector(reader, Deviant.load(bundle), svm_weights, rooms)
    jokes.svm.save(bundle / STACKED_MODEL_FILE)
    _write_ordinary(bundle, seed)

    manifest = Manifest(
        sha256={name: digest(bundle / name) for name in BUNDLE_FILES},
        joke=jokes.scale,
        sarcasm=_sarcasm_scale(data, reader),
        guard=GUARD_CUTOFFS,
        screen=gates,
        rates={},
    )
    sarcasm = BundledSarcasmDetector(manifest.sarcasm, Rates(log_odds=[], per_thousand=[]))
    paper = PaperJokeDetector(PaperScorer.load(bundle))
    verdicts = Classifier(manifest, reader, jokes, sarcasm).classify(chat)
    by_paper = Classifier(manifest, reader, paper, sarcasm).classify(chat[len(rooms) :])
    scores = {
        "default": [verdict.allowed_score(Detector.TWSS) for verdict in verdicts],
        "paper": [verdict.allowed_score(Detector.TWSS) for verdict in by_paper],
        "sarcasm": [verdict.allowed_score(Detector.SARCASM) for verdict in verdicts],
    }
    measured = {
        "rates": {name: Rates.measure(each) for name, each in scores.items()},
        "sarcasm_threshold": _sarcasm_threshold(rooms, scores["sarcasm"][: len(rooms)]),
    }
    manifest.model_copy(update=measured).save(bundle)


def _gates(reader: Reader, chat: Sequence[str]) -> tuple[float, float]:
    texts = [reader.with_tone(MessageParts.of(text)) for text in chat]
    logits = read_windows(reader.screen, reader.encoder.tokenise(texts))[0]
    joke, sarcasm = (
        round(float(np.quantile(logits[:, head], 1 - share)), 3)
        for head, share in SCREEN_PASSES.items()
    )
    return joke, sarcasm


def _joke_detector(
    reader: Reader, deviant: Deviant, weights: Scores, chat: Sequence[str]
) -> StackedJokeDetector:
    """Fit the odds of a set-up that lands against the rest of chat, the two weighted equally."""
    messages = [*map(MessageParts.of, chat)]
    lands = np.array([bool(is_right(Detector.TWSS, text)) for text in chat])
    reading = reader.read(messages)
    logits = reading.logits[:, JOKE].astype(np.float64)
    sample = slice(None, None, max(1, len(chat) // TYPICAL_SAMPLE))
    typical = stacked_rows(deviant, [each.words for each in messages[sample]], logits[sample])
    svm = LinearModel(STACKED_FEATURES, weights, 0.0, typical.mean(0))
    detector = StackedJokeDetector(deviant, svm, _fit_curve(logits, lands, balanced=True))

    # Fitted on the messages that reach the SVM, so that the curve is truest near the threshold.
    reached = detector.score(messages, reading).explanations
    margins = svm.log_odds(np.array([each.features for each in reached.values()]))
    curve = _fit_curve(margins, lands[list(reached)])
    bias = curve.intercept - float(logit(lands.mean()))
    return replace(detector, svm=replace(svm, weights=weights * curve.slope, bias=bias))


def _sarcasm_scale(data: DataFolder, reader: Reader) -> Scale:
    """Make one half the best line between sarcastic and sincere conversation, equally mixed."""
    sources = ("isarcasm_train", "reddit_train")
    dev = [example for example in sarcasm_examples(data, dev=True) if example.source in sources]
    logits = reader.read([example.message for example in dev]).logits[:, SARCASM]
    return _fit_curve(logits, [example.known["sarcasm"] > 0.5 for example in dev], balanced=True)


def _sarcasm_threshold(chat: Sequence[str], scores: Sequence[float]) -> float:
    """Find the lowest score above which enough marks are right, by a curve through judged ones."""
    judged = [
        (score, right)
        for text, score in zip(chat, scores, strict=True)
        if score and (right := is_right(Detector.SARCASM, text)) is not None
    ]
    curve = _fit_curve(logit([score for score, _ in judged]), [right for _, right in judged])
    falling = np.sort(scores)[::-1]
    chances = sigmoid(curve.log_odds(logit(falling)))
    shares = chances.cumsum() / np.arange(1, len(falling) + 1)
    return round(float(falling[min((shares >= MARKS_RIGHT).sum(), len(falling) - 1)]), 5)


def _fit_curve(logits: ArrayLike, labels: ArrayLike, *, balanced: bool = False) -> Scale:
    if len(np.unique(labels)) < 2:
        raise UserError(
            "The dev data holds too few judged messages to calibrate on. "
            "Use the rooms/dev that docs/data.md describes."
        )
    curve = LogisticRegression(C=100, class_weight="balanced" if balanced else None)
    curve.fit(np.reshape(logits, (-1, 1)), labels)
    return Scale(slope=curve.coef_.item(), intercept=curve.intercept_.item())


def _write_ordinary(bundle: Path, seed: int) -> None:
    """Keep some model-written plain lines, on which an outside sarcasm model's rate is measured."""
    lines = random.Random(seed).sample(written("sincere") + written("near_misses"), ORDINARY_LINES)
    (bundle / ORDINARY_FILE).write_text("\n".join(lines) + "\n", encoding="utf-8")
