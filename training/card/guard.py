"""Whether the bot keeps quiet where it must, and still jokes where it may."""

from classifiers.guard.wordlists import listed
from classifiers.text import prepare
from classifiers.verdict import Detector, Veto
from training.card.scored import Scored, Scorer, share
from training.tables import Cell, Table

SARCASM_SETS = ("isarcasm_test", "reddit_test", "twitter_test")


def guard_table(scorer: Scorer) -> Table:
    """Count vetoes and actions on each kind of sensitive message, and on harmless ones."""
    sensitive = scorer.written("guard_test")
    public = [text for name in SARCASM_SETS for text in scorer.data.texts(f"sarcasm/{name}")]
    public += [row["text"] for row in scorer.chat.rows]
    sets = {
        "The guard's test set": sensitive,
        **{f"– {kind}": sensitive.where("kind", kind) for kind in sensitive.values("kind")},
        "Public test rows with a listed slur": scorer.texts(
            [text for text in public if Veto.HATE in listed(prepare(text))]
        ),
        "Harmless set-ups, model-written": scorer.written("guard_allowed_test"),
        "Test jokes": scorer.twss.where("label", 1),
        "Ordinary chat": scorer.chat,
    }
    rows = [[name, *_counts(scorer, scored)] for name, scored in sets.items()]
    columns = ["Messages", "Count", "Vetoed", "Replies", "🙃", "Share acted on"]
    return Table("card-guard", "The guard", columns, rows)


def _counts(scorer: Scorer, scored: Scored) -> list[Cell]:
    replies = scorer.fires(scored, Detector.TWSS)
    reactions = scorer.fires(scored, Detector.SARCASM) & ~replies
    vetoed = sum(verdict.veto is not None for verdict in scored.verdicts)
    counts = len(scored.rows), vetoed, int(replies.sum()), int(reactions.sum())
    return [*counts, share(scorer.acts(scored))]
