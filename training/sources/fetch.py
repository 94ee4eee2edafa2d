"""`twss-bot data fetch`: reads each source in turn, and writes each set once it is whole."""

import gzip
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from classifiers.errors import UserError
from training.data import DataFolder, Row
from training.sources.catalogue import Source
from training.sources.git import GitError, check_base, open_commit
from training.sources.selection import read_hashes, row_hash

_INCOMPLETE = ".incomplete"


def fetch_data(root: Path, base: str, sources: Sequence[Source]) -> None:
    """Build every file that the folder lacks. A file that is there already is never touched."""
    check_base(base)
    folder = _Folder(DataFolder(root), sources)
    failed = []
    for number, source in enumerate(sources, 1):
        _say(f"[{number}/{len(sources)}] {source.repository}. Licence: {source.licence}.")
        if not folder.needs(source):
            _say("  already there")
        elif not _read(source, base, folder):
            failed.append(source.repository)
    folder.write_incomplete_sets()
    if missing := folder.missing():
        cause = f"Could not read {', '.join(failed)}. " if failed else ""
        raise UserError(
            f"{cause}Not built: {', '.join(missing)}. Everything else is in {root}. "
            "Run the command again to retry, or give --source a copy of what is gone."
        )
    _say(f"The data is in {root}. docs/data.md lists the sets that are not fetched, such as chat.")


class _Folder:
    """The data folder, and the rows found so far for the sets that it lacks."""

    def __init__(self, data: DataFolder, sources: Sequence[Source]) -> None:
        self._data = data
        with _writing(data.root):
            data.root.mkdir(parents=True, exist_ok=True)
        names = [name for source in sources for name in source.sets if not data.has(name)]
        self.sets = {name: read_hashes(name) for name in names}
        self.copies = [
            name for source in sources for name in source.copies if not (data.root / name).exists()
        ]
        self._found: dict[str, Row] = {}

    def missing(self) -> list[str]:
        return [*self.sets, *self.copies]

    def needs(self, source: Source) -> bool:
        return not {*source.sets, *source.copies}.isdisjoint(self.missing())

    def add_copy(self, name: str, contents: bytes) -> None:
        self._write(self._data.root / name, contents)
        self.copies.remove(name)
        _say(f"  {name}")

    def add_rows(self, names: Sequence[str], candidates: Iterator[Row]) -> None:
        """Keep the candidates that belong to these sets, and write each set that is now whole."""
        lacking = [name for name in names if name in self.sets]
        wanted = {each for name in lacking for each in self.sets[name]}
        self._found |= {each: row for row in candidates if (each := row_hash(row)) in wanted}
        for name in lacking:
            rows = self._rows(name)
            if len(rows) == len(self.sets[name]):
                self._write(self._data.path(name), _json_lines(rows))
                self._data.path(name + _INCOMPLETE).unlink(missing_ok=True)
                del self.sets[name]
                _say(f"  {name}: {len(rows):,} rows")

    def write_incomplete_sets(self) -> None:
        """Keep them under another name, so that nothing is measured on them by mistake."""
        for name, hashes in self.sets.items():
            if rows := self._rows(name):
                path = self._data.path(name + _INCOMPLETE)
                self._write(path, _json_lines(rows))
                _say(
                    f"{name} has only {len(rows):,} of its {len(hashes):,} rows. "
                    f"To use it anyway, rename {path} to {self._data.path(name).name}."
                )

    def _rows(self, name: str) -> list[Row]:
        return [self._found[each] for each in self.sets[name] if each in self._found]

    def _write(self, path: Path, contents: bytes) -> None:
        if path.suffix == ".gz":
            contents = gzip.compress(contents, compresslevel=6, mtime=0)
        unfinished = path.with_name(f"{path.name}.part")
        with _writing(path):
            path.parent.mkdir(exist_ok=True)
            unfinished.write_bytes(contents)
            unfinished.replace(path)


def _read(source: Source, base: str, folder: _Folder) -> bool:
    """Take what the folder lacks from one source, and say whether all of that could be read."""
    errors = []
    try:
        with open_commit(base, source.repository, source.commit) as read:
            for path, reader in source.files.items():
                if not folder.sets.keys().isdisjoint(source.sets):
                    folder.add_rows(source.sets, reader(read(path)))
            for name, path in source.copies.items():
                try:
                    if name in folder.copies:
                        folder.add_copy(name, read(path))
                except GitError as error:
                    errors.append(error)
    except GitError as error:
        errors.append(error)
    for each in errors:
        _say(f"  cannot be read: {each}")
    return not errors


def _json_lines(rows: Sequence[Row]) -> bytes:
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None


def _say(line: str) -> None:
    print(line, flush=True)
