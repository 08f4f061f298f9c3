"""Write a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bdt._errors import BdtError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, whose file takes the place of `path` if the block ends without an error."""
    if not path.parent.is_dir():
        raise BdtError(f"The folder {path.parent} does not exist. Make it, or write somewhere else.")
    with TemporaryDirectory(dir=path.parent, prefix=".bdt-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        draft.replace(path)
