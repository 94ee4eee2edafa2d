"""Trains the part-of-speech tagger on the English Web Treebank, styled like the bot's input."""

import gzip
import random
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import torch

from classifiers.deviant.tagger import Tagger
from classifiers.deviant.tokens import MAX_WORD_CHARS, Token
from classifiers.errors import UserError
from training.data import DataFolder
from training.deviant.tagger_network import SIZES, TaggerNetwork
from training.finetune import Recipe, fit

RECIPE = Recipe(epochs=8, batch_size=32, learning_rate=1e-2)
CONLLU_COLUMNS = 10


def train_tagger(
    data: DataFolder,
    out: Path,
    seed: int,
    sizes: Mapping[str, int] = SIZES,
    recipe: Recipe = RECIPE,
) -> float:
    """Write the tagger into a bundle folder, and return its accuracy on the treebank's dev set."""
    rng = random.Random(seed)
    sentences = [
        _without_end_punctuation(sentence) if rng.random() < 0.5 else sentence
        for sentence in read_treebank(data, "train")
    ]
    dev = read_treebank(data, "dev")
    tokens = [token for sentence in sentences for token in sentence]
    torch.manual_seed(seed)
    network = TaggerNetwork(
        sizes,
        words=_repeated(token.word for token in tokens),
        characters=_repeated(character for token in tokens for character in token.word),
        tags=sorted({token.tag for token in tokens}),
    )
    # Unit-variance vectors would drown the spelling features for most of a short run.
    torch.nn.init.normal_(network.module.word_emb.weight, std=0.1)

    def loss_of(rows: list[int]) -> torch.Tensor:
        # Matrices this small are slower in mixed precision.
        with torch.autocast("cpu", enabled=False):
            return network.run([sentences[row] for row in rows])[0]

    checkpoint = out / "checkpoints" / "tagger.pt"
    lengths = [len(sentence) for sentence in sentences]
    fit(network.module, loss_of, lengths, recipe, checkpoint=checkpoint, seed=seed)
    network.save(out)
    checkpoint.unlink()
    return accuracy(Tagger.load(out), dev)


def accuracy(tagger: Tagger, gold: list[list[Token]]) -> float:
    """Return the share of words tagged correctly, with end punctuation dropped as in serving."""
    gold = [_without_end_punctuation(sentence) for sentence in gold]
    tagged = tagger.tag_words([[token.word for token in sentence] for sentence in gold])
    right = [
        ours == theirs
        for pair in zip(tagged, gold, strict=True)
        for ours, theirs in zip(*pair, strict=True)
    ]
    return sum(right) / len(right)


def read_treebank(data: DataFolder, split: str) -> list[list[Token]]:
    """Read one split of the treebank, in lower case."""
    path = data.file(f"corpora/en_ewt-ud-{split}.conllu.gz")
    try:
        lines = gzip.decompress(path.read_bytes()).decode("utf-8-sig").split("\n")
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise UserError(f"{path} is not gzipped UTF-8 text: {error}") from error
    sentences: list[list[Token]] = [[]]
    for number, line in enumerate(lines, 1):
        if not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            fields = line.split("\t")
            if len(fields) != CONLLU_COLUMNS or not fields[1]:
                raise UserError(f"{path}, row {number}: expected ten tab-separated CoNLL-U fields.")
            # Ids such as 3-4 and 8.1 mark contractions and elided words, not tokens.
            if fields[0].isdigit():
                sentences[-1].append(Token(fields[1].lower()[:MAX_WORD_CHARS], fields[4]))
    if not any(sentences):
        raise UserError(f"{path} has no sentences.")
    return [sentence for sentence in sentences if sentence]


def _without_end_punctuation(sentence: list[Token]) -> list[Token]:
    return sentence[:-1] if len(sentence) > 1 and sentence[-1].tag == "." else sentence


def _repeated(units: Iterable[str]) -> list[str]:
    """Leave out what occurs once, so that the network learns to handle the unknown."""
    return sorted(unit for unit, count in Counter(units).items() if count > 1)
