"""The model card: every figure is measured through the classifier that serves."""

from collections.abc import Mapping
from pathlib import Path

from classifiers.core import Classifier
from training.card.calibration import calibration_bins, calibration_table, draw_calibration
from training.card.conversations import conversation_table
from training.card.evaluator import Evaluator
from training.card.guard import guard_table
from training.card.jokes import joke_tables
from training.card.real_chat import real_chat_table
from training.card.sarcasm import sarcasm_table
from training.card.steadiness import steadiness_table
from training.data import DataFolder


def evaluate_card(
    data: DataFolder,
    out: Path,
    classifier: Classifier,
    *,
    seed: int,
    docs: Path | None = None,
    others: Mapping[str, Classifier] | None = None,
) -> None:
    """Print the tables, write them and the plot into `out`, and refresh them in `docs`.

    `others` are further models whose actions on real chat are counted beside the classifier's.
    """
    candidates = {"This model": classifier, **(others or {})}
    real_chat_table(data, candidates, out, seed).publish(out, docs)
    evaluator = Evaluator(data, classifier, seed)
    bins = calibration_bins(evaluator)
    for table in (*joke_tables(evaluator), calibration_table(bins)):
        table.publish(out, docs)
    for measure in (sarcasm_table, guard_table, conversation_table, steadiness_table):
        measure(evaluator).publish(out, docs)
    for folder in (out, docs / "images") if docs else (out,):
        draw_calibration(bins, folder / "calibration.png")
