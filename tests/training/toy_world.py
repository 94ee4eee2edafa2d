"""A toy grammar, a data folder written from it, and a tiny BERT that knows its words."""

import gzip
import json
import random
import zipfile

import torch
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from classifiers.deviant.tokens import Token
from training.data import DataFolder
from training.deviant.tagger import SIZES, train_tagger
from training.deviant.train import train_deviant
from training.finetune import Recipe

JOKE = "it/PRP is/VBZ so/RB big|hard|long|wet/JJ and/CC you/PRP push|pull|ride|hold/VBP rod/NN"
PLAIN = (
    "the/DT new|old|late|dull/JJ meeting|door|report|toddler|arm/NN moved|ended|closed/VBD "
    "on/IN monday|tuesday|friday/NNP ./."
)
EXPLICIT = "the/DT big|hard|long/JJ penis|rod/NN moved/VBD ./."
TAGGER_SIZES = dict.fromkeys(SIZES, 32)
TAGGER_RECIPE = Recipe(epochs=10, batch_size=10, learning_rate=0.02)


def tagged(text):
    """Read "word/TAG word/TAG"."""
    return [Token(*pair.rsplit("/", 1)) for pair in text.split()]


def draw(pattern, rng):
    return [Token(rng.choice(words.split("|")), tag) for words, tag in tagged(pattern)]


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(rows).encode()))


def write_data(root):
    rng = random.Random(0)

    def rows(pattern, count, **fields):
        texts = (" ".join(word for word, _ in draw(pattern, rng)) for _ in range(count))
        return [json.dumps({"text": text, **fields}) for text in texts]

    def labelled(jokes):
        return rows(JOKE, jokes, label=1, source="jokes") + rows(
            PLAIN, jokes, label=0, source="fml"
        )

    sets = {
        "twss/train": labelled(200) + rows(PLAIN, 150, label=0, source="wikiquote"),
        "twss/noisy_positives": rows(JOKE, 10),
        "corpora/adult_advice": rows(EXPLICIT, 20),
        **{f"twss/{split}": labelled(10) for split in ("dev", "test")},
        **{f"chat/{split}": rows(PLAIN, 30) for split in ("train", "dev", "test")},
        **{f"sarcasm/headlines_{split}": labelled(50) for split in ("train", "dev", "test")},
        **{f"sarcasm/{name}_test": labelled(5) for name in ("isarcasm", "reddit")},
    }
    for name, lines in sets.items():
        write_rows(root / f"{name}.jsonl.gz", lines)
    for split in ("train", "dev"):
        lines = []
        for pattern in (JOKE, PLAIN, EXPLICIT) * 40:
            lines += ["# a comment", "1-2\tit's" + "\t_" * 8]
            for number, (word, tag) in enumerate(draw(pattern, rng), 1):
                lines.append(f"{number}\t{word.title()}\t_\t_\t{tag}" + "\t_" * 5)
            lines.append("")
        write_rows(root / f"corpora/en_ewt-ud-{split}.conllu.gz", lines)
    with zipfile.ZipFile(root / "corpora/brown.zip", "w") as archive:
        archive.writestr("brown/README", "Not a/sample")
        archive.writestr("brown/ca01", "\n\tThe/at door/nn closed/vbd ./.\n\nIt/pps is/bez 1/2/cd")
    return DataFolder(root)


def write_bert(folder):
    words = {
        word for token in tagged(f"{JOKE} {PLAIN} {EXPLICIT}") for word in token.word.split("|")
    }
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    BertTokenizer({word: at for at, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=16,
        initializer_range=0.3,
    )
    BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)


def write_bundle(data, bert, folder):
    train_tagger(data, folder, 0, TAGGER_SIZES, TAGGER_RECIPE)
    train_deviant(data, folder, 0, bert)
    return folder
