import asyncio
import csv
import json
import re
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import app
from bot.config import Config
from bot.learning.examples import read_examples
from bot.policy import DAY
from bot.store import open_store
from bot.store.learning import Learning
from classifiers.errors import UserError
from classifiers.verdict import Detector
from tests.bot.learning.feedback import (
    GARDEN,
    NEW_GARDEN,
    NEW_OFFICE,
    OFFICE,
    like,
    write_release_database,
)


@pytest.fixture
def cli(monkeypatch, classifier):
    monkeypatch.setattr("bot.config.load_classifier", lambda config: classifier)
    monkeypatch.setattr("bot.monitoring.logs.configure_logging", lambda config: None)
    return lambda *words, input=None: (
        CliRunner().invoke(app, words, input, catch_exceptions=False).stdout
    )


def store_likes(*arguments, **options):
    async def work():
        async with open_store(Config().database_location) as store:
            await like(store, *arguments, **options)

    asyncio.run(work())


def test_examples_reach_score_and_chat_until_rolled_back(cli):
    Path("new.txt").write_text("\n".join(NEW_GARDEN))
    untaught = cli("score", "new.txt", "--json")
    assert not Path(Config().database_location).exists()
    rows = [f"{text};1" for text in GARDEN] + [f"{text};0" for text in OFFICE]
    Path("examples.csv").write_text("\n".join(["Text;Label", *rows]))
    assert "Model 1 is now in use" in cli("retrain", "--examples", "examples.csv")
    scored = map(json.loads, cli("score", "new.txt", "--json").splitlines())
    learned = next(row["text"] for row in scored if row["action"] == "reply")
    assert cli("chat", input=learned) == "That's what she said\n"
    assert re.search(r"Model 1, operator's.*: active\n  Jokes: promoted", cli("models", "list"))
    assert "model 1 is rolled back" in cli("models", "rollback")
    assert cli("score", "new.txt", "--json") == untaught
    with pytest.raises(UserError, match="No learned model is in use"):
        cli("models", "rollback")


def test_an_empty_database_is_no_error(cli):
    assert "nothing to learn from" in cli("retrain")
    assert "Nothing has been learned" in cli("models", "list")
    assert cli("export") == ""
    cli("report")
    assert "has not acted yet" in Path("report.html").read_text()
    with pytest.raises(UserError, match="slack:typo has no votes"):
        cli("retrain", "--server", "slack:typo")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("text,label\nhello,maybe", "line 2: the label 'maybe'"),
        ("text,label\nhello,0.5", "line 2: the label '0.5'"),
        ("text,label\nhello,", "line 2: the label ''"),
        ("text,label\n,1", "line 2: a text has 1 to"),
        ("text,label\nhello,1\nhello,0", "line 3: an earlier row"),
        ("text,label,detector\nhello,1,irony", "line 2: the detector"),
        ("text,label\n", "holds no examples"),
    ],
)
def test_a_bad_example_is_named(content, complaint):
    Path("bad.csv").write_text(content)
    with pytest.raises(UserError, match=complaint):
        read_examples(Path("bad.csv"), Detector.TWSS)


def test_labels_are_read_as_people_write_them():
    Path("a.csv").write_text("text;label\na;TRUE\nb; no\nc;1,0\nd;0e+00\ne;-1")
    (read,) = read_examples(Path("a.csv"), Detector.SARCASM).values()
    assert read == {"a": True, "b": False, "c": True, "d": False, "e": False}


def test_an_export_keeps_to_consent_and_reads_back(cli):
    store_likes(["one\ntwo", "süß"])
    store_likes(["three"], False, detector=Detector.SARCASM)
    store_likes(["secret"], server="discord:1")
    store_likes(["expired"], created_at=time.time() - 181 * DAY)
    for name in ("out.jsonl", "out.csv"):
        cli("export", name)
        assert read_examples(Path(name), Detector.TWSS) == {
            Detector.TWSS: {"one\ntwo": True, "süß": True},
            Detector.SARCASM: {"three": False},
        }
        assert not re.search("ann|bob|cat", Path(name).read_text(encoding="utf-8"))
        assert Path(name).stat().st_mode & 0o077 == 0
    with pytest.raises(UserError, match="Name a new file"):
        cli("export", "out.csv")


def test_no_exported_cell_is_a_formula(cli):
    texts = ["=1+1", "+1", "-2", "@SUM(A1)", "\t=1", " =1"]
    store_likes(texts)
    rows = csv.DictReader(cli("export", "--format", "csv").lstrip("\ufeff").splitlines())
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts]


def test_the_report_stands_alone_and_holds_no_text(cli, classifier):
    server, version = "slack:<script>", classifier.version_of(Detector.TWSS)
    store_likes(GARDEN, server=server, model_version=version)
    store_likes(OFFICE[:10], False, server=server, model_version=version)
    cli("retrain")
    cli("report", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 3
    assert "<dd>80%</dd>" in page and "slack:&lt;script&gt;" in page and "Jokes: promoted" in page
    assert "<script" not in page and "watered" not in page


def test_the_report_plots_no_scores_of_another_version(cli):
    store_likes(GARDEN[:3], model_version="older")
    cli("report")
    assert "No votes on these models yet" in Path("report.html").read_text(encoding="utf-8")


def test_giving_up_is_a_failure(cli, monkeypatch):
    async def outdated(*arguments):
        return None

    store_likes(GARDEN)
    monkeypatch.setattr(Learning, "add_model", outdated)
    with pytest.raises(UserError, match="did not finish for slack:s1"):
        cli("retrain")


@pytest.mark.parametrize("command", ["score new.txt", "chat"])
def test_the_releases_examples_are_refitted_for_the_terminal(cli, sqlite, monkeypatch, command):
    monkeypatch.setenv("TWSS_BOT_DATABASE", sqlite)
    write_release_database(sqlite)
    Path("new.txt").write_text(lines := "\n".join(NEW_OFFICE))
    assert "Model 1 (operator's examples) is set aside" in " ".join(cli("doctor").split())
    assert re.search("reply|she said", cli(*command.split(), input=lines))
    assert re.search("Model 4, operator's.*: active", cli("models", "list"))
    assert "Model 1 is set aside" in cli("models", "rollback")
