import pytest

from classifiers.errors import UserError
from tests.training.toy_world import write_rows
from training.data import DataFolder

GOOD = '{"text": "a", "label": 1}'


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([GOOD, "{oops"], "line 2: expected one JSON object"),
        ([GOOD, '{"label": 1}'], 'line 2: expected an object with a "text"'),
        (['{"text": "a"}'], 'line 1: the "label" field is missing'),
        ([GOOD, '{"text": "a", "label": "yes"}'], "line 2: label is 'yes'"),
        ([], "has no rows"),
    ],
)
def test_a_malformed_file_is_named_with_its_line(tmp_path, rows, cause):
    write_rows(tmp_path / "set.jsonl.gz", rows)
    with pytest.raises(UserError, match=f"set.jsonl.gz.*{cause}"):
        DataFolder(tmp_path).labelled("set")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"train\.jsonl\.gz is missing"):
        DataFolder(tmp_path).texts("twss/train")
