import csv
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.errors import UserError
from classifiers.records import read_records

TEXTS = ["Well, it fits", "Café at ten"]


def read(folder, name, content, *columns):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [record.fields for record in read_records(path, *(columns or ["text"]))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Well, it fits\nCafé at ten"),
        ("a.txt", "\ufeffWell, it fits\r\n\r\nCafé at ten\r\n"),
        ("a.txt", "id\ttext\n1\tWell, it fits\n2\tCafé at ten\n"),
        ("a.csv", 'id,text\n1,"Well, it fits"\n2,Café at ten\n'),
        ("a.CSV", "\ufeffExport of May;;\n\nID; Text ;\n1;Well, it fits;\n;;\n2;Café at ten;\n"),
        ("a.csv", "text\rWell, it fits\rCafé at ten\r"),
        ("a.jsonl", '{"Text": "Well, it fits"}\n\n{"id": 2, "text": "Caf\\u00e9 at ten"}'),
        ("no-suffix", '{"text": "Well, it fits"}\n{"text": "Café at ten"}\n'),
        ("a.csv.gz", gzip.compress('"text"\n"Well, it fits"\nCafé at ten\n'.encode())),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, name, content):
    assert read(tmp_path, name, content) == [{"text": text} for text in TEXTS]


@pytest.mark.parametrize("first", ["Text, call or write", "{curly} talk", "text"])
def test_a_message_is_not_taken_for_a_header(tmp_path, first):
    assert read(tmp_path, "a.txt", f"{first}\nmore") == [{"text": first}, {"text": "more"}]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "message\nhello\n", "header row that names: text"),
        ("a.csv", "text,id\nwell, no,1\n", "line 2 has too many cells"),
        ("a.csv", 'text,id\nfine,1\n"never closed,2\n', "line 3.*quotation marks"),
        ("a.csv", "text,Text\na,b\n", "two columns"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2: expected one JSON object"),
        ("a.jsonl", '{"text": null}\n', 'line 1: "text" is missing'),
        ("a.txt", "hello".encode("utf-16"), "not UTF-8"),
        ("a.txt.gz", gzip.compress(b"hello" * 99)[:-9], "cannot be read"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, name, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.txt cannot be read: No such file"):
        list(read_records(tmp_path / "gone.txt", "text"))


@given(st.lists(st.text("ab,;\"'\n\t|é ", min_size=1).map("x{}".format), min_size=1, max_size=5))
def test_any_text_survives_csv_and_json(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("records")
    rows = [{"text": text, "label": "1"} for text in texts]
    with (folder / "saved.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("label", "text"), *(("1", text) for text in texts)])
    saved = (folder / "saved.csv").read_bytes()
    assert read(folder, "a.csv", saved, "text", "label") == rows
    assert read(folder, "a.jsonl", "\n".join(map(json.dumps, rows)), "text", "label") == rows
