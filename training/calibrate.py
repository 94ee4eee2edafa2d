"""Calibrates a bundle on dev data, through the code that serves it, and writes its manifest."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from classifiers.bert import files
from classifiers.bert.encoder import read_windows
from classifiers.bert.heads import JOKE, SARCASM
from classifiers.bert.reader import Reader, Reading
from classifiers.parts import MessageParts
from classifiers.calibration import Rates, Scale, Scores
from classifiers.core import WRONG_JOKE_COST, Classifier
from classifiers.deviant.model import DEVIANT_FILES, Deviant, PaperScorer
from classifiers.jokes import (
    STACKED_FEATURES,
    STACKED_MODEL_FILE,
    PaperJokeDetector,
    StackedJokeDetector,
    stacked_rows,
)
from classifiers.manifest import Manifest, digest
from classifiers.sarcasm import ORDINARY_FILE, BundledSarcasmDetector
from classifiers.text import prepare
from classifiers.verdict import Detector, Veto
from training.data import DataFolder
from training.deviant.svm import calibrated
from training.encoder.examples import sarcasm_examples, written

BUNDLE_FILES = (
    *(files.ENCODER, files.CONFIG, files.SCREEN, files.TOKENIZER),
    *(*DEVIANT_FILES, STACKED_MODEL_FILE, ORDINARY_FILE),
)
GUARD_CUTOFFS = {
    Veto.SELF_HARM: -1.5,
    Veto.DISTRESS: -1.25,
    Veto.VIOLENCE: -1.0,
    Veto.HATE: -1.5,
    Veto.CHILDREN: -1.0,
    Veto.EXPLICIT: 0.0,
    Veto.NOT_ENGLISH: -0.5,
}
"""Logits, chosen on the guard's dev set and the dev jokes."""
SCREEN_PASSES = {JOKE: 0.05, SARCASM: 0.15}
"""The share of chat that the screen hands on for each detector."""
REPLIES_PER_THOUSAND = 1.6
LARGEST_NUDGE = 0.6
"""In log-odds. Few messages lie near 100:1, so the fitted curve is about this unsure there."""
ORDINARY_LINES = 1000


def calibrate(data: DataFolder, bundle: Path, svm_weights: Scores, seed: int) -> None:
    """Finish a bundle that holds the encoder, the screen and DEviaNT's files."""
    chat = data.texts("chat/dev")
    jokes = [text for text, label in zip(*data.labelled("twss/dev"), strict=True) if label]
    gates = _gates(Reader.load(bundle, "cpu", ()), chat)
    reader, deviant = Reader.load(bundle, "cpu", gates), Deviant.load(bundle)
    joke_rows, chat_rows = (
        _best_rows(_read(reader, texts), deviant, svm_weights) for texts in (jokes, chat)
    )
    svm = calibrated(STACKED_FEATURES, svm_weights, 0.0, joke_rows, chat_rows)
    svm = replace(svm, bias=svm.bias + _nudge(svm.log_odds(chat_rows)))
    svm.save(bundle / STACKED_MODEL_FILE)
    _write_ordinary(bundle, seed)

    manifest = Manifest(
        sha256={name: digest(bundle / name) for name in BUNDLE_FILES},
        joke=_platt(joke_rows[:, -1], chat_rows[:, -1]),
        sarcasm=_sarcasm_scale(data, reader),
        guard=GUARD_CUTOFFS,
        screen=gates,
        rates={},
    )
    sarcasm = BundledSarcasmDetector(manifest.sarcasm, Rates(log_odds=[], per_thousand=[]))
    default = Classifier(
        manifest, reader, StackedJokeDetector(deviant, svm, manifest.joke), sarcasm
    )
    paper = Classifier(manifest, reader, PaperJokeDetector(PaperScorer.load(bundle)), sarcasm)
    by_default, by_paper = default.classify(chat), paper.classify(chat)
    rates = {
        name: Rates.measure([verdict.allowed_score(detector) for verdict in verdicts])
        for name, detector, verdicts in (
            ("default", Detector.TWSS, by_default),
            ("paper", Detector.TWSS, by_paper),
            ("sarcasm", Detector.SARCASM, by_default),
        )
    }
    manifest.model_copy(update={"rates": rates}).save(bundle)


def _read(reader: Reader, texts: Sequence[str]) -> Reading:
    return reader.read([MessageParts.of(text) for text in texts])


def _nudge(chat_log_odds: Scores) -> float:
    """Shift the odds toward the intended rate of replies at 100:1, since some chat is a set-up."""
    passing = np.quantile(chat_log_odds, 1 - REPLIES_PER_THOUSAND / 1000)
    return float(np.clip(np.log(WRONG_JOKE_COST) - passing, -LARGEST_NUDGE, LARGEST_NUDGE))


def _gates(reader: Reader, chat: Sequence[str]) -> tuple[float, float]:
    logits = read_windows(reader.screen, reader.encoder.tokenise([*map(prepare, chat)]))[0]
    joke, sarcasm = (
        round(float(np.quantile(logits[:, head], 1 - share)), 3)
        for head, share in SCREEN_PASSES.items()
    )
    return joke, sarcasm


def _best_rows(reading: Reading, deviant: Deviant, weights: Scores) -> Scores:
    """Return the SVM's row for each message: that of the whole, or of its closing sentence."""
    rows = stacked_rows(deviant, reading.texts, reading.logits[:, JOKE].astype(np.float64))
    best: Scores = rows[reading.best(rows @ weights)]
    return best


def _sarcasm_scale(data: DataFolder, reader: Reader) -> Scale:
    """Make one half the best line between sarcastic and sincere conversation, equally mixed."""
    sources = ("isarcasm_train", "reddit_train")
    dev = [example for example in sarcasm_examples(data, dev=True) if example.source in sources]
    reading = _read(reader, [example.text for example in dev])
    logits = reading.logits[reading.whole, SARCASM].astype(np.float64)
    sarcastic = np.array([example.known["sarcasm"] > 0.5 for example in dev])
    return _platt(logits[sarcastic], logits[~sarcastic])


def _platt(positives: Scores, negatives: Scores) -> Scale:
    labels = np.repeat([1, 0], [len(positives), len(negatives)])
    logits = np.concatenate([positives, negatives])[:, None]
    curve = LogisticRegression(class_weight="balanced").fit(logits, labels)
    return Scale(slope=curve.coef_.item(), intercept=curve.intercept_.item())


def _write_ordinary(bundle: Path, seed: int) -> None:
    """Keep some model-written plain lines, on which an outside sarcasm model's rate is measured."""
    lines = random.Random(seed).sample(written("sincere") + written("near_misses"), ORDINARY_LINES)
    (bundle / ORDINARY_FILE).write_text("\n".join(lines) + "\n", encoding="utf-8")
