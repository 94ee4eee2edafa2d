import json

import pytest

from training.sources import readers


def joke(text, source="twssstories"):
    return {"text": text, "label": 1, "source": source}


def rated(text, *ratings):
    row = {"text": text, "annotations": dict(enumerate(ratings))}
    return json.dumps({"1": row | {"other_info": {"context+speaker": "7_12"}}}).encode()


ADVICE = b"questionTitle,questionText,answerText\nWhy?,,<p>Rest&nbsp;first.Then ask.</p>\n"


@pytest.mark.parametrize(
    ("reader", "file", "row"),
    [
        (readers.joke_lines, b"caf\xc3\xa9\nIt\x92s  in. \r\n", joke("It’s in.")),
        (readers.javascript_jokes, b'data = [\n  "Say \\"when\\""\n]', joke('Say "when"')),
        (readers.quoted_jokes, b'"Hold  it."\n', joke("Hold  it.", "sites")),
        (
            readers.tweeted_jokes,
            b"RT @a: &quot;Lift it @b higher!&quot; #twss lol",
            joke("Lift it higher!", "tweets"),
        ),
        (readers.other_lines("tfln"), b"hi \n", {"text": "hi", "label": 0, "source": "tfln"}),
        (readers.fml_stories, b"I ran. I fell.", {"text": "I fell.", "label": 0, "source": "fml"}),
        (
            readers.counsel_chat,
            ADVICE,
            {"text": "Rest first.", "source": "nbertagnolli/counsel-chat"},
        ),
        (
            readers.medquad,
            b"<Document><Answer>Signs:  - a cough  - a rash</Answer></Document>",
            {"text": "a cough", "source": "abachaa/MedQuAD"},
        ),
        (
            readers.labelled_table("text", "class", "sarc"),
            b'class,text\r\nsarc,"Oh,\ngood"\r\n',
            {"text": "Oh,\ngood", "label": 1},
        ),
        (
            readers.isarcasm_training,
            b"tweet,sarcastic,rephrase\nLovely,1,Awful\n",
            {"text": "Lovely", "label": 1, "rephrase": "Awful"},
        ),
        (
            readers.figlang,
            b'{"label": "NOT_SARCASM", "response": "c", "context": ["a", "b"]}',
            {"text": "c", "label": 0, "context": ["b"]},
        ),
        (readers.sarc, b"9 1 it 's fine , yes .\r\n", {"text": "it's fine, yes.", "label": 1}),
        (
            readers.csc,
            rated({"context": "a", "response": "b "}, "3", "4"),
            {"text": "b", "label": 0, "context": ["a"], "conversation": "7"},
        ),
        (
            readers.multipico,
            rated({"post": "a", "reply": "@USER ask @kim"}, "1", "1", "0"),
            {"text": "@USER ask @user", "label": 1, "context": "a"},
        ),
        (readers.isear, "Field1|SIT\njoy|We á won.".encode(), {"text": "We won.", "label": "joy"}),
    ],
)
def test_a_reader_offers_the_row(reader, file, row):
    assert row in list(reader(file))
