"""Turns a source's file into candidate rows. The committed hashes then choose among them.

A reader may offer too much: where a row is part of a line, it offers every likely part.
"""

import csv
import html
import io
import json
import re
from collections.abc import Callable, Iterator
from statistics import mean
from xml.etree import ElementTree

from training.data import Row

Reader = Callable[[bytes], Iterator[Row]]
Rows = Iterator[Row]

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_WORD_EDGE = re.compile(r"(?<!\w)|(?!\w)")
_ADVICE_BREAK = re.compile(r"(?<=[.!?])(?=[\sA-Z])|(?<!\S)(?=-\s)|(?<=\s-)|(?<=-)(?=\s)|\n")
_MOST_ADVICE_PIECES = 3
_LINK = re.compile(r"https?://\S+")
_LONG_NUMBER = re.compile(r"\d{9,}")
_TWEET_MARKUP = re.compile(r"@\w+:?|#\w+|https?://\S+")
_HTML_TAG = re.compile(r"<[^>]+>")
_JAVASCRIPT_STRING = re.compile(r'"(.*)"')
_SPACE_ADDED_BY_TOKENISER = re.compile(r" (?=[.,!?;:%]|n't|'(?:s|re|ve|d|ll|m)\b)")
_HANDLE = re.compile(r"@(?!USER\b)\w+")
_LONGEST_CELL = 10_000_000


def joke_lines(file: bytes) -> Rows:
    """One joke a line."""
    return (_joke(_squeeze(line), "twssstories") for line in _lines(file))


def javascript_jokes(file: bytes) -> Rows:
    """One joke a line, as the strings of a JavaScript array."""
    for text in _JAVASCRIPT_STRING.findall(file.decode()):
        yield _joke(_squeeze(re.sub(r"\\([\"'])", r"\1", text)), "twssstories")


def quoted_jokes(file: bytes) -> Rows:
    """One joke a line, in quotation marks."""
    return (_joke(line.strip().strip('"').strip(), "sites") for line in file.decode().splitlines())


def tweeted_jokes(file: bytes) -> Rows:
    """One tweet a line. The joke is some run of its words."""
    for line in _lines(file):
        tweet = _TWEET_MARKUP.sub(" ", html.unescape(line))
        yield from (_joke(text, "tweets") for text in _runs(tweet, _WORD_EDGE))


def other_lines(source: str) -> Reader:
    """One sentence that is no joke a line."""
    return lambda file: (_other(_squeeze(line), source) for line in _lines(file))


def fml_stories(file: bytes) -> Rows:
    """One story a line, and a row for each of its sentences."""
    for line in _lines(file):
        yield from (_other(text, "fml") for text in _SENTENCE_BREAK.split(_squeeze(line)))


def counsel_chat(file: bytes) -> Rows:
    """Questions and answers, some in HTML, and a row for each sentence."""
    for row in _table(file):
        for column in ("questionTitle", "questionText", "answerText"):
            text = html.unescape(_HTML_TAG.sub(" ", row[column]))
            yield from _advice(text, "nbertagnolli/counsel-chat")


def medquad(file: bytes) -> Rows:
    """Answers in XML, and a row for each sentence or list item."""
    for answer in ElementTree.fromstring(file).iter("Answer"):
        yield from _advice(answer.text or "", "abachaa/MedQuAD")


def labelled_table(text: str, label: str, positive: str = "1") -> Reader:
    """A CSV file with these two columns."""
    return lambda file: (
        {"text": row[text], "label": int(row[label] == positive)} for row in _table(file)
    )


def isarcasm_training(file: bytes) -> Rows:
    """Tweets, the sarcastic ones with a sincere version."""
    for row in _table(file):
        rephrase = {"rephrase": row["rephrase"]} if row["rephrase"] else {}
        yield {"text": row["tweet"], "label": int(row["sarcastic"]), **rephrase}


def figlang(file: bytes) -> Rows:
    """Replies, each with the turn before it."""
    for row in map(json.loads, file.splitlines()):
        label = int(row["label"] == "SARCASM")
        yield {"text": row["response"], "label": label, "context": row["context"][-1:]}


def sarc(file: bytes) -> Rows:
    """A number, a label and a tokenised comment on each line."""
    for line in _lines(file):
        _, label, *words = line.split()
        text = _SPACE_ADDED_BY_TOKENISER.sub("", " ".join(words))
        yield {"text": _LONG_NUMBER.sub("[number]", text), "label": int(label)}


def csc(file: bytes) -> Rows:
    """Replies rated from 1 to 6. A mean in the upper half is sarcastic."""
    for row in json.loads(file).values():
        yield {
            "text": row["text"]["response"].strip(),
            "label": int(_mean_rating(row) > 3.5),
            "context": [row["text"]["context"]],
            "conversation": row["other_info"]["context+speaker"].partition("_")[0],
        }


def multipico(file: bytes) -> Rows:
    """Replies rated 0 or 1. The majority decides, and handles are masked."""
    for row in json.loads(file).values():
        reply, post = (_HANDLE.sub("@user", row["text"][key]).strip() for key in ("reply", "post"))
        yield {"text": reply, "label": int(_mean_rating(row) > 0.5), "context": post}


def isear(file: bytes) -> Rows:
    """Accounts with their emotion. The file marks each line break with an "á"."""
    for row in _table(file, "|"):
        yield {"text": _squeeze(row["SIT"].replace("á", "")), "label": row["Field1"]}


def _joke(text: str, source: str) -> Row:
    return {"text": text, "label": 1, "source": source}


def _other(text: str, source: str) -> Row:
    return {"text": text, "label": 0, "source": source}


def _advice(passage: str, source: str) -> Rows:
    plain = _LINK.sub("", passage).replace("’", "'")
    for text in _runs(plain, _ADVICE_BREAK, _MOST_ADVICE_PIECES):
        yield {"text": text, "source": source}


def _mean_rating(row: Row) -> float:
    return mean(map(float, row["annotations"].values()))


def _runs(text: str, breaks: re.Pattern[str], most_pieces: int | None = None) -> set[str]:
    """Cut a text at the breaks, and return every run of consecutive pieces."""
    cuts = sorted({0, len(text), *(found.start() for found in breaks.finditer(text))})
    return {
        _squeeze(text[start:end])
        for at, start in enumerate(cuts, 1)
        for end in cuts[at:][:most_pieces]
    }


def _lines(file: bytes) -> Iterator[str]:
    # Two of the files are UTF-8 but for a few lines in Windows-1252.
    for line in file.splitlines():
        try:
            yield line.decode()
        except UnicodeDecodeError:
            yield line.decode("cp1252", errors="replace")


def _table(file: bytes, separator: str = ",") -> Iterator[dict[str, str]]:
    csv.field_size_limit(_LONGEST_CELL)
    return csv.DictReader(io.StringIO(file.decode(), newline=""), delimiter=separator)


def _squeeze(text: str) -> str:
    return " ".join(text.split())
