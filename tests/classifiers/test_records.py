import csv
import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.errors import UserError
from classifiers.records import read_objects, read_records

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
        ("a.json", '[{"text": "Well, it fits"}, {"TEXT": "Café at ten"}]'),
        ("a.json", '\ufeff\r\n["Well, it fits",\r\n "Café at ten"]'),
        ("no-suffix", json.dumps([{"id": 10**30, "text": text} for text in TEXTS], indent=2)),
        ("a.json", "".join(json.dumps({"text": text}, indent=2) for text in TEXTS)),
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
        ("a.json", '[{"text": "a"}, {"text": ', "a.json is damaged.* after item 1"),
        ("a.json", '[{"text": "a"}, null]', 'item 2: "text" is missing'),
        pytest.param("a.json", "[" * 100_000, "a.json is damaged", id="deep"),
        ("a.tsv", 'text\n"never again\nit is 27"\n', "line 2 opens a quotation"),
        ("a.tsv", 'id\ttext\n1\t"open\n2\tb\n3\tc"\n4\td\te\n', "line 5 has too many cells"),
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


@given(st.lists(st.sampled_from(['"no, he said', 'it is 27"', '"hi" he said', "plain", 'a "b"'])))
def test_a_tsv_without_quoting_keeps_its_rows_and_marks(tmp_path_factory, texts):
    folder, rows = tmp_path_factory.mktemp("records"), [{"text": text} for text in texts]
    last = "id\ttext\n" + "".join(f"{at}\t{text}\n" for at, text in enumerate(texts))
    first = "text\tid\n" + "".join(f"{text}\t{at}\r\n\r\n" for at, text in enumerate(texts))
    assert read(folder, "a.tsv", last) == read(folder, "a.tsv", first) == rows


def test_a_spreadsheets_tsv_is_unquoted(tmp_path):
    texts = ['it is 27"', "one\n\ntwo", "code:\n\tindented", '"hi" he said', "a\tb"]
    with (tmp_path / "a.tsv").open("w", newline="") as file:
        csv.writer(file, "excel-tab").writerows([("id", "text"), *enumerate(texts)])
    assert [record["text"] for record in read_records(tmp_path / "a.tsv", "text")] == texts


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.txt", "{}\nnext"),
        ("a.csv", 'id,text\n1,"{}"\n2,next'),
        ("a.jsonl", '{{"text": "{}"}}\n{{"text": "next"}}'),
        ("a.json", '["{}", "next"]'),
    ],
)
def test_an_enormous_cell_is_one_row(tmp_path, name, layout):
    long = "word " * 100_000
    assert read(tmp_path, name, layout.format(long)) == [{"text": long}, {"text": "next"}]


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("a.txt", "", "\n"),
        ("a.txt", "hello\n", " \r\n"),
        ("a.txt", "", "a"),
        ("a.csv", "id,text\n", ",\n"),
        ("a.csv", 'id,text\n1,"', "a\n"),
        ("a.jsonl", '{"text": "', "a"),
        ("a.json", '[{"text": "', "a"),
        ("a.json", "[", " "),
    ],
)
def test_an_endless_row_is_refused_in_little_memory(tmp_path, monkeypatch, name, start, filler):
    monkeypatch.setattr("classifiers.streams.MAX_ROW_CHARS", 10_000)
    content = gzip.compress(start.encode()) + gzip.compress(filler.encode() * 100_000) * 500
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="over 10,000 characters without a whole row"):
            read(tmp_path, f"{name}.gz", content)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_empty_lines_are_limited_between_rows_and_not_in_all(tmp_path, monkeypatch):
    monkeypatch.setattr("classifiers.streams.MAX_ROW_LINES", 100)
    assert len(read(tmp_path, "a.txt", ("\n" * 90 + "hello") * 3)) == 3
    with pytest.raises(UserError, match="over 100 lines without a whole row"):
        read(tmp_path, "a.txt", "\n" * 110 + "hello")


def test_the_limit_is_for_one_row_and_not_for_a_file_on_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("classifiers.streams.MAX_ROW_CHARS", 600_000)
    assert len(read(tmp_path, "a.json", json.dumps(["word " * 200] * 2_000))) == 2_000


def test_zero_is_a_value_and_null_is_none(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "a", "x": 0, "y": null, "z": NaN}')
    [record] = read_records(path, "text", optional="wxyz")
    assert record.fields == {"text": "a", "w": "", "x": "0", "y": "", "z": ""}


def test_objects_come_untouched(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('\n{"Text": "a", "votes": [1, 0]}\n')
    assert list(read_objects(path)) == [(f"{path}, line 2", {"Text": "a", "votes": [1, 0]})]
