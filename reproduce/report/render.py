"""Write a report and its companion files."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from bdt import BdtError
from reproduce.report.content import Report
from reproduce.terminal import printable

PAGE = "report.html"


def render(report: Report) -> str:
    """One page that needs no other file, no script and no network."""
    environment = Environment(
        loader=PackageLoader("reproduce.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value, keep="\n") if type(value) is str else value,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["data_url"] = lambda png: "data:image/png;base64," + b64encode(png).decode()
    return environment.get_template("page.html").render(report=report)


def check_destination(folder: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse what would spoil an input, or would stop the writing half-way."""
    inputs = [path for path in inputs if path.exists()]
    for target in (folder / name for name in names):
        if target.is_dir():
            raise BdtError(f"{target} is a folder, so it cannot be written. Choose another --out.")
        if blocking := [parent for parent in target.parents if parent.exists() and not parent.is_dir()]:
            raise BdtError(f"{blocking[0]} is a file, not a folder. Choose another --out.")
        if target.exists() and any(target.samefile(path) for path in inputs):
            raise BdtError(f"Writing {target} would overwrite an input. Choose another --out.")


def check_folder(folder: Path, names: Sequence[str], inputs: Iterable[Path] = ()) -> None:
    """Replace only an earlier run's files. The first of `names` is the JSON file that shows one."""
    check_destination(folder, [*names, PAGE], inputs)
    marker, taken = folder / names[0], [name for name in (*names, PAGE) if (folder / name).exists()]
    if taken and not (marker.exists() and b'"format": "bdt-' in marker.read_bytes()):
        raise BdtError(
            f"{folder / taken[0]} is there already, and is not from this command. Choose another --out."
        )


def write_report(report: Report, folder: Path) -> Path:
    """Draft every file first, so that a failure leaves the folder as it was."""
    check_destination(folder, [*report.files, PAGE])
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with TemporaryDirectory(dir=nearest, prefix=".bdt-") as scratch:
        drafts = {name: Path(scratch, str(number)) for number, name in enumerate([*report.files, PAGE])}
        for name, write in report.files.items():
            write(drafts[name])
        drafts[PAGE].write_text(render(report), encoding="utf-8")
        for name, draft in drafts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder / name)
    return folder / PAGE
