"""Rebuilds Kiddon and Brun's comparison: the table, Figure 1 and an ablation."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from tqdm import tqdm

from classifiers.deviant.model import DEVIANT_FILES, Deviant
from classifiers.verdict import Verdict
from training import metrics
from training.data import DataFolder
from training.deviant.corpora import prepared
from training.metrics import Scores
from training.papers.cache import ScoreCache, fingerprint
from training.papers.figure import draw_figure
from training.papers.joke_systems import JokeSystems, Systems
from training.papers.nouns import noun_table
from training.tables import Cell, Table

FIGURE_FILE = "figure-1.png"
CLASSIFIED_TOGETHER = 512
_COLUMNS = ("AP", "Recall at 71.4% precision", "Recall at 1 in 1,000 of chat")
_SETS = (
    *("twss/train", "twss/test", "twss/noisy_positives"),
    *("chat/train", "chat/test", "corpora/adult_advice"),
)


class Served(Protocol):
    """What is needed of a `Classifier`."""

    @property
    def version(self) -> str: ...

    def classify(self, raw_texts: Sequence[str]) -> list[Verdict]: ...


def evaluate_jokes(
    data: DataFolder,
    out: Path,
    bundle: Path,
    served: Mapping[str, Served],
    *,
    seed: int,
    peers: Path | None = None,
    docs: Path | None = None,
) -> None:
    """Write the tables and the figure to `out`, and into `docs` if given.

    `served` names the classifiers to compare, and `seed` is the one that `bundle` was trained with.
    """
    prepared_test = prepared(data, "twss/test")
    labels = prepared_test[1]
    texts = data.texts("twss/test") + data.texts("chat/test")
    brown = data.file("corpora/brown.zip")
    inputs = [brown, *(data.file(f"{name}.jsonl.gz") for name in _SETS)]
    inputs += [bundle / name for name in DEVIANT_FILES]
    cache = ScoreCache(out / "cache", fingerprint(inputs, seed))
    systems = JokeSystems(data, bundle, texts, seed)

    def scored(calls: Systems) -> dict[str, Scores]:
        return {name: cache.get(call, name) for name, call in tqdm(calls.items(), "systems")}

    def rows(scores: Mapping[str, Scores]) -> list[list[Cell]]:
        return [[name, *_measures(each, labels, seed)] for name, each in scores.items()]

    peer: Systems = {"twss.js": partial(systems.peer, peers)} if peers else {}
    others = scored(peer | {"DEviaNT, Brown contrast": systems.with_brown} | systems.baselines())
    compared = {
        name: cache.get(partial(_served_scores, classifier, texts), classifier.version)
        for name, classifier in served.items()
    } | others
    published: list[Cell] = ["DEviaNT as published (own split)", None, metrics.PAPER_RECALL, None]
    ablation = rows(scored(systems.ablations()))
    for table in (
        Table(
            "kiddon-brun", "Kiddon and Brun", ["System", *_COLUMNS], [published, *rows(compared)]
        ),
        Table("ablation", "DEviaNT, one change at a time", ["Change", *_COLUMNS], ablation),
        noun_table(Deviant.load(bundle), lambda: systems.source, prepared_test, cache, seed),
    ):
        table.publish(out, docs)
    curves = {name: metrics.by_label(s[: len(labels)], labels) for name, s in compared.items()}
    for folder in [out, docs / "images"] if docs else [out]:
        draw_figure(curves, folder / FIGURE_FILE)


def _served_scores(classifier: Served, texts: Sequence[str]) -> list[float]:
    return [
        verdict.twss
        for start in tqdm(range(0, len(texts), CLASSIFIED_TOGETHER), "classifying")
        for verdict in classifier.classify(texts[start : start + CLASSIFIED_TOGETHER])
    ]


def _measures(scores: Scores, labels: Sequence[int], seed: int) -> list[Cell]:
    """Measure the scores of the labelled rows, which are followed by those of chat."""
    jokes, others = metrics.by_label(scores[: len(labels)], labels)
    return [
        metrics.bootstrap(metrics.average_precision, jokes, others, seed=seed),
        metrics.bootstrap(metrics.recall_at_paper_precision, jokes, others, seed=seed),
        metrics.bootstrap(metrics.recall_at_rate, jokes, scores[len(labels) :], seed=seed),
    ]
