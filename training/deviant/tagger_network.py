"""stanza's part-of-speech network, fed tensors directly to spare a pipeline's overhead."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import save
from stanza.models.pos.model import Tagger as StanzaTagger
from stanza.models.pos.tag_columns import UPOS_COLUMN, tag_columns_to_config

from classifiers.deviant.tagger import TAGGER_FILE, Vocabulary
from classifiers.deviant.tokens import Sentence

SIZES = {
    "word_emb_dim": 64,
    "char_emb_dim": 32,
    "char_hidden_dim": 64,
    "transformed_dim": 64,
    "hidden_dim": 100,
    "deep_biaff_hidden_dim": 100,
}
UNUSED_INPUTS = dict.fromkeys(("word_mask", "wordchars_mask", "pretrained", "text"))
_ARCHITECTURE = {
    # Only Penn tags are needed, so they take stanza's one compulsory column.
    "tag_columns": tag_columns_to_config([UPOS_COLUMN]),
    "pretrain": False,
    "char": True,
    "char_num_layers": 1,
    "num_layers": 1,
    "dropout": 0.2,
    "word_dropout": 0.03,
    "rec_dropout": 0,
    "char_rec_dropout": 0,
}


class TaggerNetwork:
    """The tagger as it is trained. `classifiers.deviant.tagger` serves what it saves."""

    def __init__(
        self, sizes: Mapping[str, int], words: list[str], characters: list[str], tags: list[str]
    ) -> None:
        self._settings = {"sizes": sizes, "words": words, "characters": characters, "tags": tags}
        self._words, self._characters, self._tags = map(Vocabulary, (words, characters, tags))
        units = {
            "word": self._words.units,
            "char": self._characters.units,
            "upos": self._tags.units,
        }
        self.module = StanzaTagger({**_ARCHITECTURE, **sizes}, units, share_hid=True).eval()

    def save(self, folder: Path) -> None:
        """Write one file: the weights in half precision, and the vocabulary."""
        weights = {name: value.half() for name, value in self.module.state_dict().items()}
        (folder / TAGGER_FILE).write_bytes(save(weights, {"tagger": json.dumps(self._settings)}))

    def run(self, gold: Sequence[Sentence]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the cross-entropy and the predicted tag ids, longest sentence first."""
        ordered = sorted(gold, key=len, reverse=True)
        sentences = [[token.word for token in each] for each in ordered]
        words = [word for sentence in sentences for word in sentence]
        order = sorted(range(len(words)), key=lambda at: -len(words[at]))
        spellings = [words[at] for at in order]
        tags = self._tags.padded([[token.tag for token in each] for each in ordered])
        loss, (predicted,) = self.module(
            word=torch.from_numpy(self._words.padded(sentences)),
            wordchars=torch.from_numpy(self._characters.padded(spellings)),
            tags=[torch.from_numpy(tags)],
            word_orig_idx=order,
            sentlens=[len(sentence) for sentence in sentences],
            wordlens=[len(word) for word in spellings],
            **UNUSED_INPUTS,
        )
        return loss, predicted
