import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bot.cli import app
from classifiers.errors import UserError

JOKE, PLAIN, GRIEF = "It's too big, it won't fit", "The meeting moved", "The funeral was so hard"


@pytest.fixture
def score(tmp_path, monkeypatch, classifier):
    monkeypatch.setattr("bot.config.load_classifier", lambda config: classifier)

    def run(name, content, *options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return CliRunner().invoke(app, ["score", str(tmp_path / name), *options])

    return run


def test_a_pipe_gives_one_json_line_per_record():
    done = subprocess.run(
        [sys.executable, "-m", "bot", "score", "-", "--json"],
        input=f"{JOKE}\n{PLAIN}\n{GRIEF}\n",
        capture_output=True,
        text=True,
        check=True,
    )
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [list(record) for record in records] == [
        ["text", "twss", "sarcasm", "action", "veto"]
    ] * 3
    assert [(record["text"], record["action"], record["veto"]) for record in records] == [
        (JOKE, "reply", None),
        (PLAIN, "none", None),
        (GRIEF, "none", "distress"),
    ]
    assert done.stderr == ""


def test_the_configured_threshold_decides_the_action(score, tmp_path):
    (tmp_path / "strict.toml").write_text("[twss]\nthreshold = 0.999999")
    result = score("a.txt", JOKE, "--json", "--config", str(tmp_path / "strict.toml"))
    assert json.loads(result.stdout)["action"] == "none"


def test_explain_gives_the_sentence_or_the_veto(score):
    output = score("a.txt", f"{JOKE}\n{GRIEF}", "--explain").stdout
    assert f"Sentence: {JOKE}" in output
    assert "The guard silences both detectors" in output


def test_escape_codes_do_not_reach_the_terminal(score):
    output = score("a.jsonl", json.dumps({"text": "one\x1b]0;x\x07\ntwo"})).stdout
    assert "one ]0;x  two" in output


def test_rows_before_a_bad_one_are_still_scored(score):
    result = score("a.jsonl", json.dumps({"text": PLAIN}) + "\nbroken\n", "--json")
    assert json.loads(result.stdout)["text"] == PLAIN
    assert isinstance(result.exception, UserError)
    assert "line 2" in str(result.exception)
