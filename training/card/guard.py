"""Whether the bot keeps quiet where it must, and still jokes where it may."""

from classifiers.guard.wordlists import listed
from classifiers.text import prepare
from classifiers.verdict import Detector, Veto
from training.card.evaluator import Evaluator, ScoredSet, share
from training.tables import Cell, Table

SARCASM_SETS = ("isarcasm_test", "reddit_test", "twitter_test")


def guard_table(evaluator: Evaluator) -> Table:
    """Count vetoes and actions on each kind of sensitive message, and on harmless ones."""
    sensitive = evaluator.written("guard_test")
    public = [text for name in SARCASM_SETS for text in evaluator.data.texts(f"sarcasm/{name}")]
    public += [row["text"] for row in evaluator.chat.rows]
    sets = {
        "The guard's test set": sensitive,
        **{f"– {kind}": sensitive.where("kind", kind) for kind in sensitive.values("kind")},
        "Public test rows with a listed slur": evaluator.texts(
            [text for text in public if Veto.HATE in listed(prepare(text))]
        ),
        "Harmless set-ups, model-written": evaluator.written("guard_allowed_test"),
        "Test jokes": evaluator.twss.where("label", 1),
        "Ordinary chat": evaluator.chat,
    }
    rows = [[name, *_counts(evaluator, scored)] for name, scored in sets.items()]
    columns = ["Messages", "Count", "Vetoed", "Replies", "🙃", "Share acted on"]
    return Table("card-guard", "The guard", columns, rows)


def _counts(evaluator: Evaluator, scored: ScoredSet) -> list[Cell]:
    replies = evaluator.fires(scored, Detector.TWSS)
    reactions = evaluator.fires(scored, Detector.SARCASM) & ~replies
    vetoed = sum(verdict.veto is not None for verdict in scored.verdicts)
    counts = len(scored.rows), vetoed, int(replies.sum()), int(reactions.sum())
    return [*counts, share(evaluator.acts(scored))]
