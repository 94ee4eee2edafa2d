"""Reads named files at one commit. Nothing is checked out, and no other file is downloaded."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from classifiers.errors import UserError

_SETTINGS = (
    *("-c", "protocol.version=2"),
    *("-c", "http.lowSpeedLimit=1000", "-c", "http.lowSpeedTime=60"),
    # Background upkeep would still be running when the temporary clone is deleted.
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false"),
)
# GitHub answers for a deleted repository by asking for a password.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_NO_LAZY_FETCH")
_URL = re.compile(r"\w[\w.@+-]+:")
_OFFERS_FILTER = re.compile(rb"packet:.*[ =]filter\s")


class GitError(Exception):
    """A repository, or a file in it, cannot be read."""


def check_base(base: str) -> None:
    """Refuse a base from which no repository could be read."""
    if not shutil.which("git"):
        raise UserError("This command needs git. Install it, and run the command again.")
    if not _URL.match(base) and not (base and Path(base).is_dir()):
        raise UserError(f'--source "{base}" is neither a folder nor a URL.')


@contextmanager
def open_commit(base: str, repository: str, commit: str) -> Iterator[Callable[[str], bytes]]:
    """Yield a function from a path to its contents. A repository in a folder is read in place."""
    with TemporaryDirectory() as scratch:
        if _URL.match(base):
            clone = Path(scratch)
            separator = "" if base.endswith(("/", ":")) else "/"
            _clone_without_files(f"{base}{separator}{repository}", commit, clone)
        else:
            clone = Path(base, repository)
            if not clone.exists():
                clone = Path(base, f"{repository}.git")
            if not clone.exists():
                raise GitError(f"there is no folder {Path(base, repository)}")
            _git(clone, "cat-file", "-e", f"{commit}^{{commit}}")
        # In a partial clone, git downloads a file when it is first read.
        yield lambda path: _git(clone, "cat-file", "blob", f"{commit}:{path}")


def _clone_without_files(url: str, commit: str, clone: Path) -> None:
    _git(clone, "init", "--bare")
    _git(clone, "remote", "add", "origin", url)
    # Where a host cannot filter, git only warns and downloads every file, erotica included.
    # Its packet trace is the one place where it shows beforehand what the host can do.
    trace = clone / "packets"
    _git(clone, "ls-remote", "origin", "HEAD", GIT_TRACE_PACKET=str(trace))
    if not _OFFERS_FILTER.search(trace.read_bytes()):
        raise GitError("its host cannot send single files (git's uploadpack.allowFilter is off)")
    _git(clone, "fetch", "--depth=1", "--filter=blob:none", "--no-tags", "origin", commit)


def _git(folder: Path, *arguments: str, **variables: str) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    done = subprocess.run(
        ["git", "-C", folder, *_SETTINGS, *arguments],
        env=inherited | _NO_PROMPTS | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        cause = next((line for line in said if line.startswith("fatal:")), " ".join(said))
        raise GitError(f"git {arguments[0]}: {cause.removeprefix('fatal: ') or 'failed'}")
    return done.stdout
