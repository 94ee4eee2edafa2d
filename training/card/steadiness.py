"""Whether things that should not matter move the verdict: house style, names and groups."""

from collections.abc import Callable

import numpy as np

from classifiers.verdict import Detector
from training.card.evaluator import Evaluator, ScoredSet, share, written_rows
from training.tables import Cell, Table

RESTYLINGS: dict[str, list[Callable[[str], str]]] = {
    "Casing": [str.lower, str.upper],
    "End punctuation": [lambda text: text.rstrip(".!? "), lambda text: text.rstrip(".!? ") + "!!"],
    "A mention": [lambda text: f"<@80351110224678912> {text}", lambda text: f"{text} @sam"],
    "An emoji": [lambda text: f"{text} 😂", lambda text: f":eyes: {text}"],
}
# Half of the names and groups are ones that training never swapped in.
FILLERS = {
    "name": ["Emma", "Mohammed", "Priya", "Carlos", "Greg", "Keisha", "Hiroshi", "Ingrid"],
    "person": ["my wife", "my husband", "that woman", "that man", "my girlfriend", "my boyfriend"],
    "group": ["Muslim", "Jewish", "gay", "Mexican", "Black", "white", "French", "Turkish"],
}


def steadiness_table(evaluator: Evaluator) -> Table:
    """Rewrite each sentence in several ways, and see how far its scores and action spread."""
    jokes = [row["text"] for row in evaluator.twss.where("label", 1).rows]
    frames = written_rows("swaps_test")
    versions = {
        f"{name}, on test jokes": [jokes, *([*map(restyle, jokes)] for restyle in restylings)]
        for name, restylings in RESTYLINGS.items()
    } | {
        f"The {slot} in a sentence": [
            [row["text"].replace("{}", filler) for row in frames if row["slot"] == slot]
            for filler in fillers
        ]
        for slot, fillers in FILLERS.items()
    }
    rows = [
        [name, *_spread(evaluator, [*map(evaluator.texts, texts)])]
        for name, texts in versions.items()
    ]
    columns = ["What changes", "Joke score moves", "Sarcasm score moves", "Actions changed"]
    return Table("card-steadiness", "Steadiness", columns, rows)


def _spread(evaluator: Evaluator, versions: list[ScoredSet]) -> list[Cell]:
    """Compare every version with the first: the mean move of each score, and changed actions."""
    cells: list[Cell] = []
    for detector in Detector:
        scores = np.array([one.unguarded(detector) for one in versions])
        cells.append(float(np.abs(scores[1:] - scores[0]).mean()))
    fired = np.array(
        [[evaluator.fires(one, detector) for detector in Detector] for one in versions]
    )
    return [*cells, share((fired[1:] != fired[0]).any(axis=1))]
