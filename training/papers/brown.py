"""The Brown corpus, the paper's contrast. It is non-commercial, so only tables may use it."""

import re
import zipfile
from pathlib import Path

from classifiers.errors import UserError
from classifiers.text import prepare

_SAMPLE = re.compile(r"(.*/)?c[a-r]\d\d")


def read_brown(path: Path) -> list[str]:
    """Return its sentences as normalised text. Its tags are not Penn's, so they are dropped."""
    try:
        with zipfile.ZipFile(path) as archive:
            samples = [archive.read(name) for name in archive.namelist() if _SAMPLE.fullmatch(name)]
    except zipfile.BadZipFile as error:
        raise UserError(f"{path} is not a zip file: {error}") from error
    # Brown opens a quotation with backticks, which the cleaner would take for inline code.
    sentences = [
        prepare(" ".join(token.rpartition("/")[0] for token in line.split()))
        for sample in samples
        for line in sample.decode("ascii", errors="replace").replace("`", "").splitlines()
    ]
    if not any(sentences):
        raise UserError(f"{path} holds no tagged samples such as brown/ca01. See docs/data.md.")
    return [sentence for sentence in sentences if sentence]
