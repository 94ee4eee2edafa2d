"""The command line as a default install has it. `.ci/wheel` does the same with a real one."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from classifiers.extras import MODULES, needs_extra

ROOT = Path(__file__).parents[3]
WITHOUT_EXTRAS = f"""
import sys
sys.modules.update(dict.fromkeys({MODULES["train"]}))
from bot.cli import main
main()
"""


def twss_bot(*words, **settings):
    Path("lines.txt").write_text("It is so big and you push rod\n")
    variables = {f"TWSS_BOT_{key.upper()}": value for key, value in settings.items()}
    return subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS, *words],
        env=os.environ | variables | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )


def test_the_version_is_the_projects():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert twss_bot("--version").stdout == f"twss-bot {version}\n"


@pytest.mark.parametrize("model", ["paper", str(ROOT / "tests/classifiers/format-1")])
def test_paper_mode_and_an_old_folder_score(model):
    result = twss_bot("score", "lines.txt", "--json", twss__model=model)
    assert result.returncode == 0, result.stderr
    assert '"twss"' in result.stdout


@pytest.mark.parametrize(
    ("words", "settings", "extra"),
    [
        ("train all --data . --out models", {}, "train"),
        ("evaluate jokes --data .", {}, "train"),
        ("score lines.txt", {"device": "cuda"}, "gpu"),
        ("score lines.txt", {"sarcasm__model": "folder"}, "gpu"),
    ],
)
def test_a_missing_extra_is_one_line_that_names_it(words, settings, extra):
    result = twss_bot(*words.split(), **settings)
    (line,) = result.stderr.splitlines()
    assert f"needs the {extra} extra" in line
    assert result.returncode == 1


def test_another_missing_module_is_not_blamed_on_an_extra():
    with pytest.raises(ModuleNotFoundError), needs_extra("train", "This"):
        raise ModuleNotFoundError(name="numpy")
