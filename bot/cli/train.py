"""`twss-bot train`: rebuilds the bundled files, or a sarcasm model from the headlines."""

from enum import StrEnum
from typing import Annotated

import typer

from bot.cli.options import ConfigOption, DataOption, OutOption, SeedOption


class What(StrEnum):
    """What can be trained."""

    ALL = "all"
    DEVIANT = "deviant"
    DEFAULT = "default"
    SARCASM = "sarcasm"


class PresetName(StrEnum):
    """The recipes for the headlines."""

    PAPER = "paper"
    BASE = "base"
    SMALL = "small"


def train(
    what: Annotated[
        What,
        typer.Argument(
            help="deviant: tagger, lexicon and the paper's SVM. default: the encoder and the SVM "
            "on top of those. all: both, a folder for twss.model. sarcasm: one for sarcasm.model.",
            case_sensitive=False,
        ),
    ],
    data: DataOption,
    out: OutOption,
    preset: Annotated[PresetName, typer.Option(help="For sarcasm.")] = PresetName.SMALL,
    max_steps: Annotated[int | None, typer.Option(min=1, help="For sarcasm: stop early.")] = None,
    seed: SeedOption = 0,
    config: ConfigOption = None,
) -> None:
    """Train from a data folder. Run the same command again to resume."""
    from bot.config import load_config
    from training.data import DataFolder

    device, folder = load_config(config).device, DataFolder(data)
    if what is What.SARCASM:
        from training.headlines import PRESETS, train_headlines

        train_headlines(folder, out, PRESETS[preset], seed=seed, device=device, max_steps=max_steps)
    else:
        from training.bundle import has_deviant, train_default
        from training.deviant.tagger import train_tagger
        from training.deviant.train import train_deviant

        if what is What.DEVIANT or (what is What.ALL and not has_deviant(out)):
            train_tagger(folder, out, seed)
            train_deviant(folder, out, seed)
        if what is not What.DEVIANT:
            train_default(folder, out, seed, device)
    print(f"Wrote {out}")
