"""A table of results, for the terminal, for JSON and for the docs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import rich
import rich.table
from rich.text import Text

from training.metrics import Estimate

Cell = str | int | float | Estimate | None


@dataclass(frozen=True)
class Table:
    """Rows of results. `name` names its JSON file and its markers in a docs page."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def markdown(self) -> str:
        """Render as a Markdown table."""
        lines = [self.columns, ["---"] * len(self.columns), *self._texts()]
        return "\n".join(
            f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines
        )

    def publish(self, out: Path, docs: Path | None = None) -> None:
        """Print the table, write `out/NAME.json`, and refresh it in the pages under `docs`.

        A page asks for it with the lines `<!-- table NAME -->` and `<!-- end table -->`.
        """
        headers = (rich.table.Column(name, overflow="fold") for name in self.columns)
        shown = rich.table.Table(*headers, title=self.title)
        for row in self._texts():
            shown.add_row(*map(Text, row))
        rich.print(shown)
        out.mkdir(parents=True, exist_ok=True)
        records = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        document = json.dumps({"title": self.title, "rows": records}, default=asdict, indent=2)
        (out / f"{self.name}.json").write_text(document + "\n", encoding="utf-8")
        for page in docs.glob("*.md") if docs else ():
            self._refresh(page)

    def _refresh(self, page: Path) -> None:
        before, start, rest = page.read_text("utf-8").partition(f"<!-- table {self.name} -->")
        _, end, after = rest.partition("<!-- end table -->")
        if end:
            page.write_text(f"{before}{start}\n\n{self.markdown()}\n\n{end}{after}", "utf-8")

    def _texts(self) -> list[list[str]]:
        return [[_text(cell) for cell in row] for row in self.rows]


def _text(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
