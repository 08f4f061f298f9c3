"""Show each of R's figures beside the port's, as each side drew it, with rings round what differs."""

from io import BytesIO

import numpy as np

from bdt._data import Floats
from bdt.parity.figures import MOST_PICTURED_VALUES, MOST_PICTURES, Figure
from bdt.parity.verdicts import Finding
from bdt.report import Block, Paragraph, ReportFigure

_RADIUS = 8  # pixels
_RING = "#D55E00"
_SUPERSAMPLING = 3


def pictures_of(finding: Finding) -> list[Block]:
    """Return the pictures of a figure and of its partners."""
    outcome, drawing = finding.figure, finding.item.figure
    if outcome is None or drawing is None or not drawing.panels:
        return []

    def marked(figure: Figure) -> bytes | None:
        spots = outcome.spots.get(figure, ())
        return (
            _with_rings(figure.picture, np.asarray(spots))
            if figure.picture and len(spots)
            else figure.picture
        )

    r_picture, pictures = marked(drawing), list(map(marked, outcome.partners))
    rings = (
        " Rings mark what differs, as far as they have room." if any(map(len, outcome.spots.values())) else ""
    )
    blocks: list[Block] = [
        ReportFigure("figure", f"As the port drew it.{rings}", picture) for picture in pictures if picture
    ]
    if r_picture is not None and pictures and pictures[0]:
        blocks[0] = ReportFigure(
            "figure", f"As each side drew it.{rings}", pictures[0], r_picture, maker="Python"
        )
    elif r_picture is not None:
        blocks.append(ReportFigure("figure", f"As R drew it.{rings}", r_picture))
    if r_picture is None or not all(pictures):
        limits = f"the first {MOST_PICTURES} figures that have up to {MOST_PICTURED_VALUES:,} points"
        blocks.append(Paragraph(f"A picture is lacking. Each side makes one of {limits}."))
    return blocks


def _with_rings(picture: bytes, spots: Floats) -> bytes:
    """Draw a ring at each spot, which is given as shares of the width and height from the lower left."""
    from PIL import Image, ImageDraw  # which comes with matplotlib

    image = Image.open(BytesIO(picture)).convert("RGBA")
    centres = _with_room(spots * [image.width, -image.height] + [0, image.height])
    # A white rim sets a ring off from a fill of its own colour.
    for colour, radius, width in (("white", _RADIUS + 1, 4), (_RING, _RADIUS, 2)):
        mask = Image.new("L", (image.width * _SUPERSAMPLING, image.height * _SUPERSAMPLING))
        for x, y in centres:
            box = [_SUPERSAMPLING * end for end in (x - radius, y - radius, x + radius, y + radius)]
            ImageDraw.Draw(mask).ellipse(box, outline=255, width=width * _SUPERSAMPLING)
        image.paste(colour, mask=mask.reduce(_SUPERSAMPLING))
    buffer = BytesIO()
    image.save(buffer, "png")
    return buffer.getvalue()


def _with_room(centres: Floats) -> list[Floats]:
    """Leave out each ring that would touch an earlier one, so that the figure still shows."""
    kept: list[Floats] = []
    while len(centres):
        kept.append(centres[0])
        centres = centres[np.hypot(*(centres - centres[0]).T) > 3 * _RADIUS]
    return kept
