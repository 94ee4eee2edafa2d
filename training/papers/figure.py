"""Kiddon and Brun's Figure 1: precision against recall, for every system."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from training.metrics import PAPER_PRECISION, PAPER_RECALL, Scores, precision_recall

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#000000", "#D55E00", "#E69F00", "#0072B2", "#009E73", "#56B4E9", "#CC79A7", "#999999")
_SERVED_SYSTEMS = 2


def draw_figure(systems: Mapping[str, tuple[Scores, Scores]], path: Path) -> None:
    """Plot each system's jokes against its others. "X, variant" is dashed, in the colour of X."""
    figure = Figure(figsize=(9.5, 5.2), layout="constrained")
    axes = figure.subplots()
    families = list(dict.fromkeys(name.partition(",")[0] for name in systems))
    for name, scores in systems.items():
        precision, recall = precision_recall(*scores)
        family = families.index(name.partition(",")[0])
        prominent = family < _SERVED_SYSTEMS and name in families
        axes.plot(
            recall,
            precision,
            label=name,
            color=_COLOURS[family % len(_COLOURS)],
            linestyle="-" if name in families else "--",
            linewidth=2.4 if prominent else 1.1,
            zorder=3 if prominent else 2,
        )
    axes.axhline(PAPER_PRECISION, color="grey", linestyle=":", linewidth=0.8)
    published = "DEviaNT as published (own split)"
    axes.plot(PAPER_RECALL, PAPER_PRECISION, "k*", markersize=13, label=published, zorder=4)
    axes.set(
        xlim=(0, 1), ylim=(0, 1.02), xlabel="Recall", ylabel="Precision at 1 joke to 79 others"
    )
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110, metadata={"Software": None})
