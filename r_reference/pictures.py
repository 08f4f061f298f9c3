"""Supply R's own renderings of the LDA article's figures."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from bdt.report import write_whole, writer_of
from r_reference.bridge import LiveR
from r_reference.case import scripts_for

_FOLDER = Path(__file__).parent / "figures"


def stored_pictures() -> dict[str, bytes]:
    return {path.stem: path.read_bytes() for path in _FOLDER.glob("*.png")}


def draw_pictures(r: LiveR, seed: int) -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        r.require("draw_figures(seed, folder)", {"seed": seed, "folder": folder}, scripts_for("lda-article"))
        return {path.stem: _in_few_colours(path) for path in Path(folder).glob("*.png")}


def record_pictures(r: LiveR, seed: int) -> None:
    write_whole(
        {_FOLDER / f"{name}.png": writer_of(picture) for name, picture in draw_pictures(r, seed).items()}
    )


def _in_few_colours(path: Path) -> bytes:
    buffer = BytesIO()
    with Image.open(path) as image:
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(buffer, "PNG", optimize=True)
    return buffer.getvalue()
