"""Writing a file so that other processes see all of it or none of it."""

import fcntl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Lends a new file, which takes the place of `path` if the block ends without an error."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft") as scratch:
        draft = Path(scratch, "draft")
        with draft.open("wb") as file:
            with suppress(OSError):  # where there are no locks, no draft counts as abandoned
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
            file.flush()
            draft.replace(path)


def clear_abandoned(folder: Path) -> None:
    """Removes the drafts of writers that were killed. One that is empty may not be locked yet, and stays."""
    for draft in folder.glob(".draft????????/draft"):
        with suppress(OSError), draft.open("rb") as file:
            if draft.stat().st_size:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                draft.unlink()
                draft.parent.rmdir()
