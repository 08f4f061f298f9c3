"""Read and write the zip file that keeps R's answers: an index.json, and a member for each value."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from bdt._atomic import write_whole
from bdt._errors import BdtError
from bdt.r import MOST_UNPACKED_BYTES


class Archive:
    """This reads a file of answers.

    It refuses one that is damaged, or not of this format and these versions.
    """

    def __init__(self, path: Path, form: str, versions: Sequence[int]) -> None:
        self._path = path
        self.damaged = BdtError(f"{path} is damaged, or is from a later bdt. Store R's answers again.")
        try:
            self.index: dict[str, Any] = json.loads(self.member("index.json"))
            is_ours = self.index["format"] == form and self.index["version"] in versions
        except (ValueError, KeyError, TypeError):
            is_ours = False
        if not is_ours:
            raise self.damaged

    def member(self, name: str) -> bytes:
        return self.members([name])[name]

    def members(self, names: Sequence[str]) -> dict[str, bytes]:
        try:
            with zipfile.ZipFile(self._path) as archive:
                if sum(archive.getinfo(name).file_size for name in names) <= MOST_UNPACKED_BYTES:
                    return {name: archive.read(name) for name in names}
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
            raise self.damaged from None
        raise BdtError(
            f"A value in {self._path} unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB, which is the "
            "limit."
        )


def write_archive(
    path: Path, index: Mapping[str, Any], names: Sequence[str], member: Callable[[str], bytes]
) -> None:
    def write(stream: IO[bytes]) -> None:
        with zipfile.ZipFile(stream, "w") as archive:
            # A bare ZipInfo has a fixed date, so storing the same answers again changes nothing.
            archive.writestr(zipfile.ZipInfo("index.json"), json.dumps(index, indent=1), zipfile.ZIP_DEFLATED)
            for name in names:
                archive.writestr(zipfile.ZipInfo(name), member(name), zipfile.ZIP_DEFLATED)

    if path.exists() and not zipfile.is_zipfile(path):
        raise BdtError(f"{path} is there already, and is not a file of R's answers. Move it.")
    write_whole({path: write})
