import re
from pathlib import Path

from training.sources.catalogue import SOURCES
from training.sources.selection import HASH_DIGITS, HASHES, read_hashes

SETS = {name for source in SOURCES for name in source.sets}
PAGE = (Path(__file__).parents[3] / "docs/data.md").read_text("utf-8")


def test_every_set_has_a_file_of_hashes_and_nothing_else():
    files = {path.relative_to(HASHES).with_suffix("").as_posix() for path in HASHES.rglob("*.*")}
    assert files == SETS
    for name in SETS:
        assert re.fullmatch(f"([0-9a-f]{{{HASH_DIGITS}}} )+", " ".join(read_hashes(name)) + " ")


def test_no_test_row_of_either_paper_is_also_a_training_row():
    for prefix in ("twss/", "sarcasm/headlines_"):
        assert set(read_hashes(f"{prefix}test")).isdisjoint(read_hashes(f"{prefix}train"))


def test_every_source_is_pinned_and_credited_and_no_erotica_is_named():
    for source in SOURCES:
        assert re.fullmatch("[0-9a-f]{40}", source.commit)
        assert f"`{source.repository}` {source.commit[:8]}" in PAGE
        assert "erotic" not in " ".join([*source.files, *source.copies.values()]).lower()
