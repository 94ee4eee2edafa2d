import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import app
from classifiers.errors import UserError
from training.data import DataFolder
from training.sources import catalogue, readers, selection
from training.sources.catalogue import Source
from training.sources.fetch import fetch_data

SETS = {
    "twss/train": ["It fits now.", "Try the other end.", "It fits now."],
    "twss/test": ["Go slower."],
}


def git(folder, *arguments):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", folder, *author, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    git(folder, "init")
    git(folder, "config", "uploadpack.allowFilter", "true")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Add files")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def host(tmp_path):
    return tmp_path / "a host"


@pytest.fixture
def data(tmp_path):
    return DataFolder(tmp_path / "new/data")


@pytest.fixture
def sources(host, tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "HASHES", tmp_path / "hashes")
    for name, texts in SETS.items():
        rows = [{"text": text, "label": 1, "source": "twssstories"} for text in texts]
        selection.write_hashes(name, rows)
    first = {"jokes": "Go slower.\nNot chosen.\nTry the other end.\n", "private/a": "Unwanted"}
    pins = [
        commit(host / "one/jokes", first),
        commit(host / "two/jokes", {"jokes": "It fits now.\r\n"}),
        commit(host / "three/trees", {"trees.conllu": "# a tree\n"}),
    ]
    commit(host / "one/jokes", {"jokes": "Changed since."})
    files = {"jokes": readers.joke_lines}
    return [
        Source("one/jokes", pins[0], "MIT", tuple(SETS), files),
        Source("two/jokes", pins[1], "none stated", tuple(SETS), files),
        Source("three/trees", pins[2], "CC0", copies={"corpora/t.conllu.gz": "trees.conllu"}),
    ]


def files_in(data):
    return {p.relative_to(data.root).as_posix() for p in data.root.rglob("*") if p.is_file()}


@pytest.mark.parametrize("address", [str, Path.as_uri])
def test_hashes_choose_split_and_order_the_rows_of_the_pinned_commit(
    address, host, sources, data, monkeypatch
):
    # With this file's contents gone from the host, asking for them would fail.
    unwanted = git(host / "one/jokes", "rev-parse", "HEAD:private/a")
    stored = host / "one/jokes/.git/objects" / unwanted[:2] / unwanted[2:]
    stored.chmod(0o600)
    stored.unlink()
    monkeypatch.setattr(catalogue, "SOURCES", sources)
    monkeypatch.setenv("GIT_DIR", str(host / "two/jokes/.git"))

    done = CliRunner().invoke(app, ["data", "fetch", str(data.root), "--source", address(host)])

    assert done.exit_code == 0, done.output
    assert "[2/3] two/jokes. Licence: none stated." in done.output
    assert {name: data.texts(name) for name in SETS} == SETS
    assert gzip.decompress(data.file("corpora/t.conllu.gz").read_bytes()) == b"# a tree\n"
    assert files_in(data) == {"twss/train.jsonl.gz", "twss/test.jsonl.gz", "corpora/t.conllu.gz"}


@pytest.mark.parametrize("address", [str, Path.as_uri])
def test_a_source_that_is_gone_is_named_the_rest_is_built_and_a_second_run_resumes(
    address, host, sources, data
):
    (host / "two").rename(host / "away")
    with pytest.raises(UserError, match=r"Could not read two/jokes\. Not built: twss/train\."):
        fetch_data(data.root, address(host), sources)
    assert not data.has("twss/train")
    assert data.texts("twss/train.incomplete") == ["Try the other end."]
    assert data.texts("twss/test") == SETS["twss/test"]

    (host / "away").rename(host / "two")
    (host / "three").rename(host / "away")
    fetch_data(data.root, address(host), sources)
    assert data.texts("twss/train") == SETS["twss/train"]
    assert files_in(data) == {"twss/train.jsonl.gz", "twss/test.jsonl.gz", "corpora/t.conllu.gz"}


def test_a_host_that_would_send_every_file_is_refused(host, sources, data, capsys):
    git(host / "one/jokes", "config", "uploadpack.allowFilter", "false")
    with pytest.raises(UserError, match="Could not read one/jokes"):
        fetch_data(data.root, host.as_uri(), sources)
    assert "cannot send single files" in capsys.readouterr().out


def test_a_users_own_file_is_kept(host, sources, data):
    data.path("twss/test").parent.mkdir(parents=True)
    data.path("twss/test").write_bytes(b"mine")
    fetch_data(data.root, str(host), sources)
    assert data.path("twss/test").read_bytes() == b"mine"


def test_what_stops_every_source_is_said_once(host, sources, data, monkeypatch):
    with pytest.raises(UserError, match="neither a folder nor a URL"):
        fetch_data(data.root, str(host / "nowhere"), sources)
    with pytest.raises(UserError, match="cannot be written"):
        fetch_data(host / "one/jokes/jokes/data", str(host), sources)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match="needs git"):
        fetch_data(data.root, str(host), sources)


def test_fetching_needs_no_training_library():
    code = (
        "import sys, training.sources.fetch;"
        "print(*{'torch', 'transformers', 'sklearn', 'stanza', 'tqdm'} & set(sys.modules))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert not subprocess.check_output([sys.executable, "-c", code], env=environment).strip()
