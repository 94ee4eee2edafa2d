"""Rebuilds Scola and Segura-Bedmar's Table 1, and tries each model on conversation."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from tqdm import tqdm

from classifiers.bert.device import resolve_device
from classifiers.bert.outside import OutsideSarcasm
from classifiers.calibration import sigmoid
from classifiers.text import clean
from training import metrics
from training.cache import cached
from training.data import DataFolder
from training.metrics import Metric, Scores
from training.papers.embeddings import WORD_PIECE_MODEL, Embedded, with_glove, with_word_pieces
from training.papers.fingerprint import cache_file, fingerprint
from training.papers.networks import CNN, BiLSTM, network_scores
from training.tables import Cell, Table

SCORED_TOGETHER = 1000
_TRAIN, _DEV = "sarcasm/headlines_train", "sarcasm/headlines_dev"
_HEADLINES, _ISARCASM, _REDDIT = _TESTS = (
    "sarcasm/headlines_test",
    "sarcasm/isarcasm_test",
    "sarcasm/reddit_test",
)
_PUBLISHED: list[list[Cell]] = [
    ["SVM, published", "0.79", "0.81", "0.75", "0.78"],
    ["CNN, published", "0.8654", "0.8547", "0.8639", "0.8593"],
    ["BiLSTM, published", "0.8680", "0.8561", "0.8687", "0.8623"],
    ["BERT-Large, published", "0.9147", "0.9244", "0.8938", "0.9088"],
]
_Columns = Mapping[str, tuple[str, Metric]]
_TABLE_1: _Columns = {
    "Accuracy": (_HEADLINES, metrics.accuracy),
    "Precision": (_HEADLINES, metrics.precision),
    "Recall": (_HEADLINES, metrics.recall),
    "F1": (_HEADLINES, metrics.f1),
}
_TRANSFER: _Columns = {
    "iSarcasm AUC": (_ISARCASM, metrics.auc),
    "iSarcasm F1": (_ISARCASM, metrics.f1),
    "Reddit AUC": (_REDDIT, metrics.auc),
    "Reddit macro-F1": (_REDDIT, metrics.macro_f1),
}


def evaluate_headlines(
    data: DataFolder,
    out: Path,
    models: Mapping[str, str],
    *,
    seed: int,
    device: str = "auto",
    glove: Path | None = None,
    word_piece_model: str = WORD_PIECE_MODEL,
    docs: Path | None = None,
) -> None:
    """Train the three baselines, and report them beside `models`: names for folders or hub ids."""
    lacking = [name for name in (_ISARCASM, _REDDIT) if not data.has(name)]
    tests = {name: data.labelled(name) for name in ([_HEADLINES] if lacking else _TESTS)}
    texts = [clean(text) for test_texts, _ in tests.values() for text in test_texts]
    files = [data.file(f"{name}.jsonl.gz") for name in (_TRAIN, _DEV, *tests)]
    stored = out / "cache" / fingerprint(files)
    scores = {
        name: cached(
            cache_file(stored, _identity(model)), partial(_bert_scores, model, device, texts)
        )
        for name, model in models.items()
    }
    embed = partial(with_word_pieces, model_name=word_piece_model)
    if glove:
        embed = partial(with_glove, path=glove)
    vectors = _identity(str(glove or word_piece_model))
    scores = {
        name: cached(cache_file(stored, name, seed, vectors), call)
        for name, call in _baselines(data, texts, embed, out, seed, device).items()
    } | scores
    ends = np.cumsum([len(labels) for _, labels in tests.values()])

    def rows(columns: _Columns) -> list[list[Cell]]:
        table: list[list[Cell]] = []
        for name, each in scores.items():
            by_test = dict(zip(tests, np.split(each, ends), strict=False))
            cells = [
                metrics.bootstrap(metric, *metrics.by_label(by_test[on], tests[on][1]), seed=seed)
                for on, metric in columns.values()
            ]
            table.append([name, *cells])
        return table

    table_1 = _PUBLISHED + rows(_TABLE_1)
    Table("headlines", "Scola and Segura-Bedmar", ["Model", *_TABLE_1], table_1).publish(out, docs)
    title = "Headline models on conversation"
    if lacking:
        print(f'Left out: "{title}", which needs {" and ".join(lacking)}.')
    else:
        Table("transfer", title, ["Model", *_TRANSFER], rows(_TRANSFER)).publish(out, docs)


def _baselines(
    data: DataFolder,
    texts: list[str],
    embed: Callable[[Sequence[str]], Embedded],
    out: Path,
    seed: int,
    device: str,
) -> dict[str, Callable[[], Scores]]:
    (training, labels), (dev, dev_labels) = data.labelled(_TRAIN), data.labelled(_DEV)
    training, dev = list(map(clean, training)), list(map(clean, dev))
    embedded = cache(lambda: embed(training + dev + texts))

    def svm() -> Scores:
        model = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=seed)).fit(training, labels)
        return sigmoid(model.decision_function(texts))

    def network(kind: type[CNN | BiLSTM]) -> Scores:
        return network_scores(
            kind,
            embedded(),
            (labels, dev_labels),
            checkpoint=out / "checkpoints" / f"{kind.__name__}.pt",
            seed=seed,
            device=resolve_device(device),
        )

    return {"SVM": svm, "CNN": partial(network, CNN), "BiLSTM": partial(network, BiLSTM)}


def _bert_scores(name: str, device: str, texts: Sequence[str]) -> Scores:
    model = OutsideSarcasm(name, device)
    starts = tqdm(range(0, len(texts), SCORED_TOGETHER), "scoring")
    return np.concatenate([model.probabilities(texts[at : at + SCORED_TOGETHER]) for at in starts])


def _identity(name: str) -> str:
    """Identify a local file or folder by its contents, and a hub id by its name."""
    files = [path for path in (Path(name), *Path(name).glob("*")) if path.is_file()]
    return fingerprint(files) if files else name
