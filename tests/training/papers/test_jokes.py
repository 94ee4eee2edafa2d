import json
import shutil
import zipfile
from functools import partial

import pytest

from classifiers.errors import UserError
from classifiers.verdict import Verdict
from training import metrics
from training.data import DataFolder
from training.deviant import svm
from training.papers import joke_systems
from training.papers.brown import read_brown
from training.papers.jokes import FIGURE_FILE, evaluate_jokes
from training.papers.peer import peer_scores

CHAT_COLUMN = "Recall at 1 in 1,000 of chat"
NGRAMS = ["Naive Bayes", "Unigram SVM", "Unigram and bigram SVM"]
REBUILT = ["DEviaNT, Brown contrast", "Basic Structure", *NGRAMS]
REBUILT += [f"{name}, MetaCost" for name in NGRAMS]


class Keyword:
    """Stands in for a served classifier."""

    def __init__(self, word):
        self.version = word

    def classify(self, raw_texts):
        return [Verdict(float(self.version in text), 0.0) for text in raw_texts]


def average_precisions(path):
    rows = json.loads(path.read_text())["rows"]
    return {next(iter(row.values())): row["AP"]["value"] for row in rows if row["AP"]}


@pytest.fixture(autouse=True)
def few_bags_and_rounds(monkeypatch):
    monkeypatch.setattr(svm, "BAGS", 2)
    monkeypatch.setattr(metrics, "bootstrap", partial(metrics.bootstrap, rounds=2))


def test_every_system_is_reported_and_a_new_model_costs_only_its_own_row(
    toy_data, toy_bundle, tmp_path, monkeypatch
):
    evaluate = partial(evaluate_jokes, toy_data, tmp_path, toy_bundle, seed=0)

    evaluate({"Default": Keyword(" so ")})
    first = average_precisions(tmp_path / "kiddon-brun.json")
    assert first == dict.fromkeys(["Default", *REBUILT], 1)
    assert CHAT_COLUMN in (tmp_path / "kiddon-brun.json").read_text()
    assert average_precisions(tmp_path / "ablation.json")["No MetaCost, no basic structure"] == 1

    monkeypatch.delattr(joke_systems, "_fit_and_score")
    evaluate({"Default": Keyword("the")}, docs=tmp_path / "docs")
    second = average_precisions(tmp_path / "kiddon-brun.json")
    assert second == first | {"Default": pytest.approx(262 / (262 + 20_700))}
    assert (tmp_path / "docs/images" / FIGURE_FILE).read_bytes().startswith(b"\x89PNG")


def test_without_chat_every_system_is_rebuilt_and_the_rest_is_named(
    toy_data, toy_bundle, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(joke_systems, "OTHER_SEEDS", 1)
    root = shutil.copytree(toy_data.root, tmp_path / "data", ignore=shutil.ignore_patterns("chat"))
    evaluate_jokes(DataFolder(root), tmp_path, toy_bundle, {}, seed=0)

    assert average_precisions(tmp_path / "kiddon-brun.json") == dict.fromkeys(REBUILT, 1)
    assert average_precisions(tmp_path / "ablation.json")["Nothing changed"] == 1
    assert "DEviaNT with Brown" in (tmp_path / "ablation.json").read_text()
    assert CHAT_COLUMN not in (tmp_path / "kiddon-brun.json").read_text()
    said = capsys.readouterr().out
    assert f'no chat/test, so the column "{CHAT_COLUMN}" is left out' in said
    assert "no chat/train, so the ablation" in said


def test_brown_is_read_without_its_tags(toy_data):
    assert read_brown(toy_data.file("corpora/brown.zip")) == ["the door closed", "it is 1/2"]


def test_browns_quotations_are_not_taken_for_code(tmp_path):
    with zipfile.ZipFile(tmp_path / "brown.zip", "w") as archive:
        archive.writestr("brown/ca01", "``/`` Go/vb now/rb ``/`` please/uh")
    assert read_brown(tmp_path / "brown.zip") == ["go now please"]


def test_a_damaged_brown_is_named(tmp_path):
    (tmp_path / "brown.zip").write_text("not a zip")
    with pytest.raises(UserError, match=r"brown\.zip is not a zip"):
        read_brown(tmp_path / "brown.zip")


def test_a_missing_peer_says_how_to_install_it(tmp_path):
    with pytest.raises(UserError, match="npm install"):
        peer_scores(tmp_path, ["a", "b"], [1, 0], ["a"])
