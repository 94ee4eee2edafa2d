import json
import shutil
from dataclasses import replace
from functools import partial

import pytest
import torch
from transformers import AutoTokenizer

from classifiers.bert.outside import OutsideSarcasm
from classifiers.errors import UserError
from training import metrics
from training.data import DataFolder
from training.finetune import Recipe
from training.headlines import PRESETS, train_headlines
from training.papers import networks
from training.papers.embeddings import with_glove
from training.papers.sarcasm import evaluate_headlines


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_trains_a_folder_that_can_be_served(name, toy_data, toy_bert, tmp_path):
    recipe = replace(PRESETS[name].recipe, epochs=4, batch_size=10, learning_rate=0.02)
    preset = replace(PRESETS[name], model=toy_bert, recipe=recipe, title_case=False)
    train_headlines(toy_data, tmp_path, preset, seed=0, device="cpu")
    texts = ["it is so big and you push rod", "the new report ended on monday"]
    positive, negative = OutsideSarcasm(str(tmp_path), "cpu").probabilities(texts)
    assert positive > 0.5 > negative


def test_table_1_has_every_baseline_and_each_learns(toy_data, toy_bert, tmp_path, monkeypatch):
    monkeypatch.setattr(metrics, "bootstrap", partial(metrics.bootstrap, rounds=2))
    monkeypatch.setattr(networks, "RECIPE", Recipe(2, 20, 0.01, decay=False, patience=3))
    preset = replace(PRESETS["small"], model=toy_bert, recipe=Recipe(4, 10, 0.02))
    train_headlines(toy_data, tmp_path / "bert", preset, seed=0, device="cpu")
    models = {"BERT": str(tmp_path / "bert")}
    evaluate_headlines(toy_data, tmp_path, models, seed=0, device="cpu", word_piece_model=toy_bert)
    for table, column in (("headlines", "Accuracy"), ("transfer", "Reddit AUC")):
        rows = json.loads((tmp_path / f"{table}.json").read_text())["rows"][-4:]
        measured = {row["Model"]: row[column]["value"] for row in rows}
        assert measured == dict.fromkeys(["SVM", "CNN", "BiLSTM", "BERT"], 1)


def test_the_headlines_alone_give_table_1(toy_data, toy_bert, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(metrics, "bootstrap", partial(metrics.bootstrap, rounds=2))
    monkeypatch.setattr(networks, "RECIPE", Recipe(1, 50, 0.01, decay=False, patience=3))
    others = shutil.ignore_patterns("chat", "twss", "corpora", "isarcasm_*", "reddit_*")
    data = DataFolder(shutil.copytree(toy_data.root, tmp_path / "data", ignore=others))
    evaluate_headlines(data, tmp_path, {}, seed=0, device="cpu", word_piece_model=toy_bert)
    rows = json.loads((tmp_path / "headlines.json").read_text())["rows"]
    assert [row["Model"] for row in rows[-3:]] == ["SVM", "CNN", "BiLSTM"]
    assert not (tmp_path / "transfer.json").exists()
    assert "needs sarcasm/isarcasm_test and sarcasm/reddit_test" in capsys.readouterr().out


@pytest.mark.parametrize("kind", [networks.CNN, networks.BiLSTM])
def test_padding_does_not_change_a_score(kind):
    torch.manual_seed(0)
    network = kind(torch.cat([torch.zeros(1, 4), torch.randn(5, 4)])).eval()
    assert network([[1, 2], [3] * 9])[0].item() == pytest.approx(network([[1, 2]]).item(), abs=1e-6)


def test_glove_vectors_are_looked_up_and_unknown_words_start_at_zero(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes(b"\xef\xbb\xbf\r\nman 1 2\r\n\r\ndog 5 6\r\nbites 3 4\r\n")
    embedded = with_glove(["Man bites zork", ""], path)
    assert embedded.vectors[embedded.texts[0]].tolist() == [[1, 2], [3, 4], [0, 0]]
    assert embedded.vectors[embedded.texts[1]].tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"man 1 2\nbites 3 four", "row 2: expected a word and 2 numbers"),
        (b"man 1 2\nbites 3", "row 2: expected a word and 2 numbers"),
        (b"400000 2\nman 1 2", "row 2: expected a word and 1 numbers"),
        (b"", "no vector for any word"),
        (b"PK\x03\x04\xff", "unzipped GloVe text"),
    ],
)
def test_a_malformed_glove_file_is_named(tmp_path, content, message):
    (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(UserError, match=f"glove.txt.*{message}"):
        with_glove(["man bites"], tmp_path / "glove.txt")


def test_the_base_preset_saves_a_tokenizer_that_restores_title_case(toy_data, toy_bert, tmp_path):
    train_headlines(
        toy_data, tmp_path, replace(PRESETS["base"], model=toy_bert), seed=0, max_steps=1
    )
    normaliser = AutoTokenizer.from_pretrained(tmp_path).backend_tokenizer.normalizer
    assert normaliser.normalize_str("man's 'big day' isn't OVER") == "Man's 'Big Day' Isn't Over"
