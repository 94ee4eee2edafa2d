import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bot.cli import app
from classifiers.errors import UserError

JOKE, PLAIN, GRIEF = "It's too big, it won't fit", "The meeting moved", "The funeral was so hard"
NEWS = "My dad died this morning and the funeral is on Friday"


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
    assert "The guard silences both" in output


def test_escape_codes_do_not_reach_the_terminal(score):
    output = score("a.jsonl", json.dumps({"text": "one\x1b]0;x\x07\ntwo"})).stdout
    assert "one ]0;x  two" in output


def test_rows_before_a_bad_one_are_still_scored(score):
    result = score("a.jsonl", json.dumps({"text": PLAIN}) + "\nbroken\n", "--json")
    assert json.loads(result.stdout)["text"] == PLAIN
    assert isinstance(result.exception, UserError)
    assert "line 2" in str(result.exception)


def test_an_enormous_cell_is_too_long_and_the_rest_is_scored(score):
    result = score("a.csv", f'id,text\n1,{"word " * 30_000}\n2,"{JOKE}"', "--json")
    records = map(json.loads, result.stdout.splitlines())
    assert [(r["action"], r["veto"]) for r in records] == [("none", "too-long"), ("reply", None)]


@pytest.mark.parametrize("batch", [1, 3, 100])
def test_rows_are_read_in_their_conversations(score, monkeypatch, batch):
    monkeypatch.setattr("bot.replay.batches.MESSAGES_PER_BATCH", batch)
    reply, quiet, week = ("reply", None), ("none", "conversation"), 7 * 86_400
    script = [
        ({"conversation": 0, "text": NEWS}, None),
        ({"conversation": 0, "text": JOKE, "time": week}, quiet),
        ({"conversation": 1, "text": JOKE}, reply),
        ({"conversation": 2, "text": NEWS, "time": 0}, None),
        ({"conversation": 2, "text": JOKE, "time": 60}, quiet),
        ({"conversation": 2, "text": JOKE, "time": week}, reply),
        ({"text": NEWS}, None),
        ({"text": JOKE}, reply),
        ({"conversation": 3, "text": NEWS}, None),
        ({"conversation": 4, "text": PLAIN}, None),
        ({"conversation": 3, "text": JOKE}, reply),
        ({"conversation": 5, "text": "I'm 14 btw", "author": 0}, None),
        ({"conversation": 5, "text": JOKE, "author": 1}, quiet),
        *[({"conversation": 5, "text": PLAIN, "author": 1}, None)] * 16,
        ({"conversation": 5, "text": JOKE, "author": 0}, ("none", "children")),
        ({"conversation": 5, "text": JOKE, "author": 1}, reply),
        ({"conversation": 6, "text": JOKE, "author": 0}, reply),
        ({"conversation": 7, "text": "I'm 14 btw"}, None),
        ({"conversation": 7, "text": JOKE}, quiet),
    ]
    result = score("a.json", json.dumps([row for row, _ in script]), "--json")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [record["text"] for record in records] == [row["text"] for row, _ in script]
    jokes = [record for record in records if record["text"] == JOKE]
    assert [(r["action"], r["veto"]) for r in jokes] == [want for _, want in script if want]
    assert len({record["twss"] for record in jokes}) == 1


def test_times_are_seconds_or_dates_and_anything_else_is_named(score):
    rows = f"a;0,5;{NEWS}\na;2024-05-01T10:00:00Z;{JOKE}\na;noon;{PLAIN}"
    result = score("a.csv", f"Conversation;Time;Text\n{rows}", "--json")
    assert [json.loads(line)["action"] for line in result.stdout.splitlines()] == ["none", "reply"]
    assert "line 4: the time 'noon'" in str(result.exception)
