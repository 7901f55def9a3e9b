"""Writing a file so that other processes see all of it or none of it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Lends a new file, which takes the place of `path` if the block ends without an error."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft") as scratch:
        draft = Path(scratch, "draft")
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
