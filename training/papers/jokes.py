"""Rebuilds Kiddon and Brun's comparison: the table, Figure 1 and an ablation."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
from tqdm import tqdm

from classifiers.deviant.model import DEVIANT_FILES, Deviant
from classifiers.verdict import Verdict
from training import metrics
from training.cache import cached
from training.data import DataFolder
from training.deviant.corpora import prepared
from training.metrics import Scores
from training.papers.figure import draw_figure
from training.papers.fingerprint import cache_file, fingerprint
from training.papers.joke_systems import BROWN, CHAT_CONTRAST, JokeSystems, Systems
from training.papers.nouns import noun_table
from training.tables import Cell, Table

FIGURE_FILE = "figure-1.png"
CLASSIFIED_TOGETHER = 512
_COLUMNS = ("AP", "Recall at 71.4% precision")
_CHAT_COLUMN = "Recall at 1 in 1,000 of chat"
_SETS = ("twss/train", "twss/test", "twss/noisy_positives", "corpora/adult_advice")
_CHAT_TEST = "chat/test"
_WITHOUT = {
    CHAT_CONTRAST: "the ablation and the counted noun sexiness use Brown as the contrast",
    _CHAT_TEST: f'the column "{_CHAT_COLUMN}" is left out',
}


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
    Chat is optional.
    """
    prepared_test = prepared(data, "twss/test")
    labels = prepared_test[1]
    chat = list(filter(data.has, _WITHOUT))
    texts, columns = data.texts("twss/test"), [*_COLUMNS]
    if _CHAT_TEST in chat:
        texts += data.texts(_CHAT_TEST)
        columns.append(_CHAT_COLUMN)
    inputs = [data.file(BROWN), *(data.file(f"{name}.jsonl.gz") for name in (*_SETS, *chat))]
    inputs += [bundle / name for name in DEVIANT_FILES]
    cache = out / "cache" / fingerprint(inputs, seed)
    systems = JokeSystems(data, bundle, texts, seed)

    def scored(calls: Systems) -> dict[str, Scores]:
        return {
            name: cached(cache_file(cache, name), call)
            for name, call in tqdm(calls.items(), "systems")
        }

    def rows(scores: Mapping[str, Scores]) -> list[list[Cell]]:
        return [[name, *_measures(each, labels, seed)] for name, each in scores.items()]

    peer: Systems = {"twss.js": partial(systems.peer, peers)} if peers else {}
    others = scored(peer | {"DEviaNT, Brown contrast": systems.with_brown} | systems.baselines())
    compared = {
        name: cached(cache_file(cache, each.version), partial(_served_scores, each, texts))
        for name, each in served.items()
    } | others
    published: list[Cell] = ["DEviaNT as published (own split)", None, metrics.PAPER_RECALL, None]
    comparison = [published[: 1 + len(columns)], *rows(compared)]
    ablation = rows(scored(systems.ablations()))
    varied = "DEviaNT" if CHAT_CONTRAST in chat else "DEviaNT with Brown"
    for table in (
        Table("kiddon-brun", "Kiddon and Brun", ["System", *columns], comparison),
        Table("ablation", f"{varied}, one change at a time", ["Change", *columns], ablation),
        noun_table(Deviant.load(bundle), lambda: systems.source, prepared_test, cache, seed),
    ):
        table.publish(out, docs)
    curves = {name: metrics.by_label(s[: len(labels)], labels) for name, s in compared.items()}
    for folder in [out, docs / "images"] if docs else [out]:
        draw_figure(curves, folder / FIGURE_FILE)
    for name, consequence in _WITHOUT.items():
        if name not in chat:
            print(f"There is no {name}, so {consequence}.")


def _served_scores(classifier: Served, texts: Sequence[str]) -> Scores:
    scores = [
        verdict.twss
        for start in tqdm(range(0, len(texts), CLASSIFIED_TOGETHER), "classifying")
        for verdict in classifier.classify(texts[start : start + CLASSIFIED_TOGETHER])
    ]
    return np.array(scores, dtype=np.float64)


def _measures(scores: Scores, labels: Sequence[int], seed: int) -> list[Cell]:
    """Measure the scores of the labelled rows, which are followed by those of any chat."""
    jokes, others = metrics.by_label(scores[: len(labels)], labels)
    chat = scores[len(labels) :]
    cells: list[Cell] = [
        metrics.bootstrap(metrics.average_precision, jokes, others, seed=seed),
        metrics.bootstrap(metrics.recall_at_paper_precision, jokes, others, seed=seed),
    ]
    if len(chat):
        cells.append(metrics.bootstrap(metrics.recall_at_rate, jokes, chat, seed=seed))
    return cells
