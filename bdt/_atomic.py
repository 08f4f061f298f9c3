"""Write a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, whose file takes the place of `path` if the block ends without an error."""
    with TemporaryDirectory(dir=path.parent, prefix=".bdt-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        draft.replace(path)
