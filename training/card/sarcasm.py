"""How well the bot hears sarcasm in conversation."""

from classifiers.calibration import Scores
from classifiers.verdict import Detector
from training import metrics
from training.card.evaluator import Evaluator, share
from training.tables import Cell, Table

SARCASM = Detector.SARCASM
SETS = {"iSarcasm": "isarcasm_test", "Reddit": "reddit_test"}


def sarcasm_table(evaluator: Evaluator) -> Table:
    """Measure at a score of one half, and at the bot's far stricter default threshold."""
    rows: list[list[Cell]] = []
    for title, name in SETS.items():
        scored = evaluator.shared(f"sarcasm/{name}", "label")
        sarcastic, sincere = scored.where("label", 1), scored.where("label", 0)
        scores = sarcastic.scores(SARCASM), sincere.scores(SARCASM)
        found, mistaken = evaluator.fires(sarcastic, SARCASM), evaluator.fires(sincere, SARCASM)
        right = [True] * int(found.sum()) + [False] * int(mistaken.sum())
        unguarded = sarcastic.unguarded(SARCASM), sincere.unguarded(SARCASM)
        rows.append([title, *_measures(evaluator, *scores), share(right), share(found)])
        rows.append(["– vetoes ignored", *_measures(evaluator, *unguarded), None, None])
    columns = ["Test set", "AUC", "F1 at 0.5", "Macro-F1 at 0.5", "🙃 precision", "🙃 recall"]
    return Table("card-sarcasm", "Sarcasm", columns, rows)


def _measures(evaluator: Evaluator, sarcastic: Scores, sincere: Scores) -> list[Cell]:
    measures = (metrics.auc, metrics.f1, metrics.macro_f1)
    return [evaluator.estimate(measure, sarcastic, sincere) for measure in measures]
