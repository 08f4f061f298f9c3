"""Gather the files that go with the page: results.json, the differing cells, and what each side wrote."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from bdt.files import write_csv
from bdt.parity.plan import FOLDERS, PATCH, RESULTS
from bdt.parity.reporting._json import results_of
from bdt.parity.reporting._records import ComparisonRecord, file_names
from bdt.report import Writer, writer_of


def report_files(record: ComparisonRecord) -> dict[str, Writer]:
    """Return a writer for each file, by its path in the report's folder."""
    audit, secrets = record.audit, record.secrets
    results = json.dumps(secrets.without(results_of(record)), indent=1, allow_nan=False)
    files = {RESULTS: writer_of(results.encode())}
    for finding, name in record.cell_files.items():
        assert finding.cells is not None
        files[name] = partial(write_csv, secrets.without(finding.cells))
    for folder, side in zip(FOLDERS[1:], (audit.r, audit.port), strict=True):
        written = side.recording.files.written
        names = file_names(folder, [PurePosixPath(name).name for name in written])
        files |= {name: partial(_copy, source) for name, source in zip(names, written.values(), strict=True)}
    if record.other_data is not None:
        files |= {name: writer_of(content) for name, content in record.other_data.files().items()}
    if record.repair is not None and record.repair.patch:
        files[PATCH] = writer_of(record.repair.patch)
    return files


def _copy(source: Callable[[], Path], stream: IO[bytes]) -> None:
    with source().open("rb") as file:
        shutil.copyfileobj(file, stream)
