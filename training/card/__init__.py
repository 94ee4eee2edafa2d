"""The model card: every figure is measured through the classifier that serves."""

from pathlib import Path

from classifiers.core import Classifier
from training.card.guard import guard_table
from training.card.jokes import joke_tables
from training.card.plot import draw_calibration
from training.card.sarcasm import sarcasm_table
from training.card.scored import Scorer
from training.card.steadiness import steadiness_table
from training.data import DataFolder


def evaluate_card(
    data: DataFolder, out: Path, classifier: Classifier, *, seed: int, docs: Path | None = None
) -> None:
    """Print the tables, write them and the plot into `out`, and refresh them in `docs`."""
    scorer = Scorer(data, classifier, seed)
    tables = [*joke_tables(scorer), sarcasm_table(scorer), guard_table(scorer)]
    for table in (*tables, steadiness_table(scorer)):
        table.publish(out, docs)
    for folder in (out, docs / "images") if docs else (out,):
        draw_calibration(scorer, folder / "calibration.png")
