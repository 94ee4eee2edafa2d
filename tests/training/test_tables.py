import json

from training.metrics import Estimate
from training.tables import Table

TABLE = Table(
    "jokes",
    "Jokes",
    ["System", "Rows", "AP"],
    [["[bold]a|b", 1200, Estimate(0.5, 0.25, 0.75)], ["c", None, 0.1]],
)


def test_a_table_is_printed_and_saved_as_json(tmp_path, capsys):
    TABLE.publish(tmp_path / "out")
    assert "[bold]a|b" in capsys.readouterr().out
    rows = json.loads((tmp_path / "out/jokes.json").read_text())["rows"]
    assert rows[0]["AP"] == {"value": 0.5, "low": 0.25, "high": 0.75}
    assert rows[1] == {"System": "c", "Rows": None, "AP": 0.1}


def test_only_the_text_between_its_markers_is_replaced(tmp_path):
    other = "<!-- table other -->\nkept\n<!-- end table -->\n"
    page = tmp_path / "page.md"
    page.write_text(f"Intro\n<!-- table jokes -->\nstale\n<!-- end table -->\n{other}")
    for _ in range(2):
        TABLE.publish(tmp_path, docs=tmp_path)
    assert page.read_text("utf-8") == (
        "Intro\n<!-- table jokes -->\n\n"
        "| System | Rows | AP |\n"
        "| --- | --- | --- |\n"
        "| [bold]a&#124;b | 1,200 | 0.500 (0.250–0.750) |\n"
        "| c | – | 0.100 |\n"
        f"\n<!-- end table -->\n{other}"
    )
