"""Calibrates a bundle on dev data, through the code that serves it, and writes its manifest."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from classifiers.bert import files
from classifiers.bert.encoder import read_windows
from classifiers.bert.heads import HEADS, JOKE, SARCASM
from classifiers.bert.reader import Message, Reader, Reading
from classifiers.calibration import Rates, Scale, Scores
from classifiers.core import Classifier
from classifiers.deviant.model import DEVIANT_FILES, Deviant, PaperScorer
from classifiers.jokes import (
    STACKED_FEATURES,
    STACKED_MODEL_FILE,
    PaperJudge,
    StackedJudge,
    stacked_rows,
)
from classifiers.manifest import Manifest, digest
from classifiers.sarcasm import ORDINARY_FILE, HeadJudge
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
    Veto.DISTRESS: -0.5,
    Veto.VIOLENCE: -0.5,
    Veto.HATE: -1.0,
    Veto.CHILDREN: -1.5,
    Veto.EXPLICIT: 0.5,
    Veto.NOT_ENGLISH: 0.0,
}
"""Logits, chosen on the guard's dev set and the dev jokes. The gravest kinds veto on a doubt."""
SCREEN_PASSES = {"joke": 0.08, "sarcasm": 0.15}
"""The share of chat that the screen hands on for each detector."""
SCREEN_GUARD_MARGIN = 1.5
"""A sensitive head of the screen hands a message on from this far below the veto."""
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
    sarcasm = HeadJudge(manifest.sarcasm, Rates(log_odds=[], per_thousand=[]))
    default = Classifier(manifest, reader, StackedJudge(deviant, svm, manifest.joke), sarcasm)
    paper = Classifier(manifest, reader, PaperJudge(PaperScorer.load(bundle)), sarcasm)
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
    return reader.read([Message.of(text) for text in texts])


def _gates(reader: Reader, chat: Sequence[str]) -> list[float]:
    logits = read_windows(reader.screen, reader.encoder.tokenise([*map(prepare, chat)]))[0]
    return [
        round(float(np.quantile(logits[:, column], 1 - SCREEN_PASSES[head])), 3)
        if head in SCREEN_PASSES
        else GUARD_CUTOFFS[Veto(head)] - SCREEN_GUARD_MARGIN
        for column, head in enumerate(HEADS)
    ]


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
