"""`twss-bot evaluate`: the model card and both papers' tables, as text, JSON and plots."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ConfigOption, DataOption, OutOption, SeedOption


class Report(StrEnum):
    """What can be measured."""

    CARD = "card"
    JOKES = "jokes"
    HEADLINES = "headlines"


def evaluate(
    data: DataOption,
    report: Annotated[
        Report,
        typer.Argument(
            help="card: the configured models, as served. jokes: Kiddon and Brun's table. "
            "headlines: Scola and Segura-Bedmar's.",
            case_sensitive=False,
        ),
    ] = Report.CARD,
    out: OutOption = Path("out"),
    model: Annotated[
        list[str] | None,
        typer.Option(help="For card or headlines: a trained folder to compare. May be repeated."),
    ] = None,
    glove: Annotated[
        Path | None, typer.Option(exists=True, help="For headlines: word vectors.")
    ] = None,
    peers: Annotated[
        Path | None, typer.Option(exists=True, help="For jokes: the folder of the twss.js peer.")
    ] = None,
    docs: Annotated[
        Path | None, typer.Option(exists=True, help="Refresh the tables of the pages in here.")
    ] = None,
    seed: SeedOption = 0,
    config: ConfigOption = None,
) -> None:
    """Measure the models on the test data, with 95% intervals."""
    from bot.config import load_classifier, load_config
    from classifiers.core import Classifier
    from training.data import DataFolder

    settings, folder = load_config(config), DataFolder(data)
    if report is Report.CARD:
        from training.card import evaluate_card

        others = {name: Classifier.load(settings.device, name) for name in model or ()}
        evaluate_card(folder, out, load_classifier(settings), seed=seed, docs=docs, others=others)
    elif report is Report.JOKES:
        from classifiers.manifest import BUNDLED
        from training.papers.jokes import evaluate_jokes

        served = {
            "Default model": Classifier.load(settings.device),
            "DEviaNT": Classifier.load(settings.device, "paper"),
        }
        evaluate_jokes(folder, out, BUNDLED, served, seed=seed, peers=peers, docs=docs)
    else:
        from training.papers.sarcasm import evaluate_headlines

        models = {Path(name).name: name for name in model or ()}
        if len(models) < len(model or ()):
            # Two folders share a name, so the rows are named by their whole paths.
            models = {name: name for name in model or ()}
        evaluate_headlines(
            folder, out, models, seed=seed, device=settings.device, glove=glove, docs=docs
        )
