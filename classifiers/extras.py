"""The optional parts of the install, and the one-line error for a missing one."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Literal

from classifiers.errors import UserError

Extra = Literal["gpu", "train"]
_GPU = ("torch", "transformers", "onnx")
MODULES: dict[Extra, tuple[str, ...]] = {
    "gpu": _GPU,
    "train": (*_GPU, "onnxscript", "scipy", "sklearn", "stanza", "tqdm"),
}


def has_extra(extra: Extra) -> bool:
    """Say whether an extra is installed, without importing it."""
    return all(map(find_spec, MODULES[extra]))


def missing_extra(extra: Extra, user: str) -> UserError:
    """Return the error that tells who needs which extra."""
    return UserError(
        f"{user} needs the {extra} extra. Install twss-bot again with it: "
        f'in a clone, `pip install ".[{extra}]"`.'
    )


@contextmanager
def needs_extra(extra: Extra, user: str) -> Iterator[None]:
    """Turn a failure to import one of the extra's packages into that error."""
    try:
        yield
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in MODULES[extra]:
            raise
        raise missing_extra(extra, user) from None
