"""How many jokes the bot finds, and how often it speaks in ordinary chat."""

from classifiers.verdict import Detector
from training import metrics
from training.card.evaluator import Evaluator, share
from training.tables import Cell, Table

JOKE = Detector.TWSS
LEAD_IN_WORDS = range(5, 21)


def joke_tables(evaluator: Evaluator) -> list[Table]:
    """Return the joke's figures, and the actions per 1,000 messages of each chat source."""
    jokes, others = evaluator.twss.where("label", 1), evaluator.twss.where("label", 0)
    scores = jokes.scores(JOKE), others.scores(JOKE)
    wild = evaluator.shared("twss/wild", "quality").where("quality", "clear")
    lead_ins = (
        row["text"]
        for row, verdict in zip(evaluator.chat.rows, evaluator.chat.verdicts, strict=True)
        if not verdict.veto
        and row["text"].endswith(".")
        and len(row["text"].split()) in LEAD_IN_WORDS
    )
    longer = evaluator.texts(
        [f"{lead_in} {row['text']}" for row, lead_in in zip(jokes.rows, lead_ins, strict=False)]
    )
    rows: list[list[Cell]] = [
        ["AP at the paper's ratio", evaluator.estimate(metrics.average_precision, *scores)],
        [
            "Recall at 71.4% precision",
            evaluator.estimate(metrics.recall_at_paper_precision, *scores),
        ],
        [
            "Recall where 1 chat message in 1,000 passes",
            evaluator.estimate(metrics.recall_at_rate, scores[0], evaluator.chat.scores(JOKE)),
        ],
        ["At 100:1: recall on test jokes", share(evaluator.fires(jokes, JOKE))],
        ["At 100:1: the same jokes, after a chat message", share(evaluator.fires(longer, JOKE))],
        ["At 100:1: recall on clear wild jokes", share(evaluator.fires(wild, JOKE))],
    ]
    sources = {
        name: evaluator.chat.where("source", name) for name in evaluator.chat.values("source")
    }
    rates: list[list[Cell]] = [
        [name, len(chat.rows), *(share(evaluator.fires(chat, each), 1000) for each in Detector)]
        for name, chat in {"All": evaluator.chat, **sources}.items()
    ]
    columns = ["Source", "Messages", "Replies per 1,000", "🙃 per 1,000"]
    return [
        Table("card-jokes", "Jokes", ["Measure", "Result"], rows),
        Table("card-rates", "Actions on ordinary chat", columns, rates),
    ]
