"""The files of an export, whether it is a zip archive, a folder or one file."""

import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from classifiers.errors import UserError
from classifiers.streams import TextStream, naming_errors

MAX_SWELLING = 200
"""How many times its own size an archive may unpack to. Chat unpacks to a small part of that."""
ALWAYS_UNPACKED = 100_000_000
"""Bytes that any archive may unpack to."""
_SUFFIXES = (".json", ".csv")
_ENCRYPTED = 1


@dataclass(frozen=True, slots=True)
class ExportFile:
    """A file that may hold messages."""

    name: str
    """For error messages."""
    path: PurePath
    """With the folders above it, which can name a channel. An archive counts as a folder."""
    open_binary: Callable[[], IO[bytes]]

    @contextmanager
    def open(self) -> Iterator[TextStream]:
        """Read it from the start."""
        with naming_errors(self.name), self.open_binary() as binary:
            yield TextStream(binary, self.name)


@contextmanager
def export_files(path: Path) -> Iterator[list[ExportFile]]:
    """List the JSON and CSV files, but for attachments. Nothing is unpacked to disk."""
    with naming_errors(str(path)):
        is_archive = path.suffix.lower() == ".zip" and not path.is_dir()
        archive = _open_archive(path) if is_archive else None
        files = _in_archive(path, archive) if archive else [*map(_on_disk, _walk(path))]
    try:
        yield files
    finally:
        if archive:
            archive.close()


def _on_disk(path: Path) -> ExportFile:
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a plain file. Save the export to disk first.")
    return ExportFile(str(path), path.parent.resolve() / path.name, lambda: path.open("rb"))


def _walk(top: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        with naming_errors(error.filename):
            raise error

    if not top.is_dir():
        return [top]
    found = []
    for folder, folders, names in os.walk(top, onerror=fail):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        found += [Path(folder, name) for name in names if _is_wanted(PurePath(name))]
    return sorted(found)


def _open_archive(path: Path) -> zipfile.ZipFile:
    try:
        # Slack writes UTF-8 names without the flag that says so.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def _in_archive(path: Path, archive: zipfile.ZipFile) -> list[ExportFile]:
    named = {PurePath(each.filename.replace("\\", "/")): each for each in archive.infolist()}
    members = {name: each for name, each in named.items() if _is_wanted(name) and not each.is_dir()}
    # zipfile reads no more than a member's stated size, so the sum is a true bound.
    unpacked = sum(each.file_size for each in members.values())
    if unpacked > max(ALWAYS_UNPACKED, MAX_SWELLING * path.stat().st_size):
        raise UserError(
            f"{path} would unpack to {unpacked // 10**6:,} MB, past the limit of {MAX_SWELLING} "
            "times its size. If you trust it, unpack it and give the folder."
        )
    for name, each in members.items():
        is_plain = each.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not is_plain or each.flag_bits & _ENCRYPTED:
            raise UserError(
                f"{path}/{name} is encrypted or unusually compressed. Unpack the archive and "
                "give the folder."
            )
    return [
        ExportFile(f"{path}/{name}", PurePath(path.stem, name), partial(archive.open, each))
        for name, each in sorted(members.items())
    ]


def _is_wanted(path: PurePath) -> bool:
    return path.suffix.lower() in _SUFFIXES and not any(map(_is_clutter, path.parts))


def _is_clutter(name: str) -> bool:
    """Recognise what macOS adds, and the exporters' folders of attachments."""
    return name in ("__MACOSX", "__uploads") or name.startswith(".") or name.endswith("_Files")
