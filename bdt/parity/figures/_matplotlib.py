"""Read a matplotlib figure from its artists, which also serves pandas, seaborn and plotnine.

The record that it gives is described in `_from_record.py`. Users' own Pythons load this file, so it must suit
Python 3.8, and import only the standard library at its top.
"""

from __future__ import annotations

import collections
import functools
import sys
import weakref
import zlib
from typing import Any, Callable, Iterator

# The limit on a figure's size stands in `_form.py` too, with its reason.
MOST_VALUES = 5_000_000
_KNOTS = 65
_MOST_PERIODS = 20_000
_MOST_COLOURS = 1_000
_STEPS = {"steps-post": "after", "steps-pre": "before", "steps": "before", "steps-mid": "middle"}
_TEXT_FORMATTERS = ("FixedFormatter", "FuncFormatter", "StrCategoryFormatter")

Record = Any  # a dict, which Python 3.8 cannot spell as a type outside an annotation

# Contours and surfaces do not keep the numbers that they were drawn from, so `watch_grids` keeps those here.
_GRIDS: Any = weakref.WeakKeyDictionary()
# The recorder adds each artist that shows an interval which seaborn found by resampling.
RESAMPLED: Any = weakref.WeakSet()
# seaborn and plotnine turn numbers into colours themselves. The recorder adds the latest of each, as a pair.
SHADES: Any = collections.deque(maxlen=20)


def watch_grids() -> Callable[[], None]:
    """Keep the grid behind each contour plot and surface from now on. Return a function that ends that."""
    owners = [("matplotlib.axes", "Axes", "contour"), ("matplotlib.axes", "Axes", "contourf")]
    owners += [("mpl_toolkits.mplot3d", "Axes3D", name) for name in ("plot_surface", "plot_wireframe")]
    classes = [(getattr(sys.modules.get(module), owner, None), name) for module, owner, name in owners]
    methods = [(owner, name, getattr(owner, name)) for owner, name in classes if owner is not None]
    for owner, name, method in methods:
        setattr(owner, name, _keeping_its_grid(method))

    def stop() -> None:
        for owner, name, method in methods:
            setattr(owner, name, method)

    return stop


def _keeping_its_grid(method: Any) -> Any:
    @functools.wraps(method)
    def draw(axes: Any, *arguments: Any, **options: Any) -> Any:
        drawn = method(axes, *arguments, **options)
        given = [*arguments, *(options[name] for name in "XYZ" if name in options)]
        if not any(isinstance(argument, str) for argument in given):
            _GRIDS[drawn] = _grid_of(axes, given, getattr(drawn, "levels", None))
        return drawn

    return draw


def _grid_of(axes: Any, given: list[Any], levels: Any) -> Record:
    import numpy as np

    z = _floats(given[2] if len(given) > 2 else given[0])
    x, y = (np.arange(size, dtype=float) for size in z.shape[::-1])
    if len(given) > 2:
        x, y = _floats(axes.convert_xunits(given[0])), _floats(axes.convert_yunits(given[1]))
    x, y, z = np.broadcast_arrays(x, y[:, None] if y.ndim == 1 else y, z)
    grid = {"kind": "grid", "x": x.ravel(), "y": y.ravel(), "z": z.ravel(), "is_indexed": len(given) < 3}
    return grid if levels is None else {**grid, "levels": _floats(levels)}


def read_figure(figure: Any) -> Record:
    """Return the record of a figure."""
    keys = _legend_keys(figure)
    readers = [_PanelReader(axes) for axes in _all_axes(figure)]
    panels = [{**reader.read(), "legend": keys.pop(reader.axes, [])} for reader in readers]
    if size_of({"panels": panels}) > MOST_VALUES:
        return {"is_too_large": True}
    texts = [text for text in figure.texts if text.get_visible()]
    # plotnine writes the title of its y axes up the side of the whole figure.
    upright = [text.get_text() for text in texts if text.get_rotation() == 90]
    for panel in panels:
        panel["y"]["title"] = panel["y"]["title"] or " ".join(upright)
    return {
        "panels": panels,
        "legend": [legend for legends in keys.values() for legend in legends],
        "captions": [text.get_text() for text in texts],
        "unread": sorted({name for reader in readers for name in reader.unread}),
    }


def size_of(record: Record) -> int:
    """Count the points, vertices and cells in a figure's record."""
    return sum(len(layer.get("x", ())) for panel in record.get("panels", ()) for layer in panel["layers"])


def _all_axes(holder: Any) -> Iterator[Any]:
    for axes in holder.child_axes if hasattr(holder, "child_axes") else holder.axes:
        is_a_key = hasattr(axes, "_colorbar") or axes.get_label() == "<colorbar>"
        if axes.get_visible() and not is_a_key and hasattr(axes, "lines"):
            yield axes
            yield from _all_axes(axes)


def _floats(values: Any) -> Any:
    import numpy as np

    return np.array(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))


def _classes(artist: Any) -> list[str]:
    return [kind.__name__ for kind in type(artist).__mro__]


def _hex_colours(colours: Any) -> list[str]:
    """Return colours as #rrggbb, and "" for what cannot be seen."""
    import numpy as np
    from matplotlib.colors import to_rgba_array

    channels = np.rint(255 * to_rgba_array(colours).reshape(-1, 4)).astype(int)
    codes = np.where(channels[:, 3] > 0, channels[:, :3] @ [2**16, 2**8, 1], -1)
    distinct, places = np.unique(codes, return_inverse=True)
    names = np.array(["" if code < 0 else f"#{code:06x}" for code in distinct], dtype=object)
    return list(names[places]) or [""]


def _fill_or_edge(fill: Any, edge: Any) -> list[str]:
    fills = _hex_colours(fill)
    if set(fills) - {"", "#ffffff"}:
        return fills
    edges = _hex_colours(edge)
    return edges if any(edges) else fills


def _symbol_of(path: Any) -> str:
    return f"{zlib.crc32((path.vertices.round(4) + 0.0).tobytes()):x}"


def _look_of_markers(line: Any) -> Record:
    """Return a line's markers' look. A symbol goes by its outline, so that it matches a scatter's."""
    marker = line._marker
    outline = marker.get_path().transformed(marker.get_transform())
    is_seen = len(outline.vertices) and line.get_markersize() and line.get_alpha() != 0
    colour = _fill_or_edge(line.get_markerfacecolor(), line.get_markeredgecolor())
    return {"colour": colour if is_seen else [""], "symbol": [_symbol_of(outline)]}


def _look_of_stroke(line: Any) -> Record:
    is_seen = line.get_linestyle() != "None" and line.get_linewidth() and line.get_alpha() != 0
    dashes = getattr(line, "_unscaled_dash_pattern", line.get_linestyle())
    return {"colour": _hex_colours(line.get_color()) if is_seen else [""], "symbol": [str(dashes)]}


def _look_of_shape(artist: Any) -> Record:
    colour = _fill_or_edge(artist.get_facecolor(), artist.get_edgecolor())
    if "PathCollection" in _classes(artist):
        symbol_of = functools.lru_cache(None)(_symbol_of)
        return {"colour": colour, "symbol": [symbol_of(path) for path in artist.get_paths()] or [""]}
    return {"colour": colour, "symbol": [artist.get_hatch() or ""]}


def _numbers_behind(look: Record) -> Any:
    """Return the numbers that were turned into these colours, or None."""
    for numbers, colours in reversed(SHADES):
        if len(colours) == len(look["colour"]) > 1 and _hex_colours(list(colours)) == look["colour"]:
            return numbers
    return None


def _legend_keys(figure: Any) -> dict[Any, list[Record]]:
    """Return the legends of each axes, and under None those of the whole figure."""
    found = {axes: [*axes.artists, axes.get_legend()] for axes in figure.axes if hasattr(axes, "artists")}
    found[None] = [*figure.legends, *figure.artists]
    return {
        owner: [keys for holder in holders if holder is not None for keys in _keys_in(holder)]
        for owner, holders in found.items()
    }


def _keys_in(holder: Any) -> Iterator[Record]:
    """Yield a legend's keys. In matplotlib's and plotnine's, each is a box with a drawing and a text."""
    rows = []
    for entry in holder.findobj(lambda artist: "PackerBase" in _classes(artist)):
        texts = [child.get_text() for child in entry.get_children() if "TextArea" in _classes(child)]
        drawings = [child for child in entry.get_children() if "DrawingArea" in _classes(child)]
        for key in drawings[0].get_children() if len(texts) == len(drawings) == 1 else ():
            is_line = "Line2D" in _classes(key)
            for look in [_look_of_markers(key), _look_of_stroke(key)] if is_line else [_look_of_shape(key)]:
                rows += [(texts[0], look["colour"][0], look["symbol"][0])] if look["colour"][0] else []
    if rows and holder.get_visible():
        yield dict(zip(("label", "colour", "symbol"), map(list, zip(*rows))))


class _PanelReader:
    """This reads the artists of one axes into layers, and lists those that it cannot read."""

    def __init__(self, axes: Any) -> None:
        self.axes = axes
        self.unread: list[str] = []
        self._layers: list[Record] = []
        self._captions: list[str] = []
        self._title = [axes.get_title(side) for side in ("left", "center", "right")]
        error_bars = [
            container for container in axes.containers if "ErrorbarContainer" in _classes(container)
        ]
        self._passed_over = {cap for bars in error_bars for cap in bars.lines[1]}
        self._is_a_pie = any("Wedge" in _classes(patch) for patch in axes.patches)

    def read(self) -> Record:
        axes = self.axes
        x, y = _read_axis(axes, "x"), _read_axis(axes, "y")  # this settles the limits, which come lazily
        for drawn, grid in list(_GRIDS.items()):
            # Before matplotlib 3.8, contours were no artist, and had a list of them.
            parts = [drawn] if "Artist" in _classes(drawn) else drawn.collections
            if any(part in axes.collections for part in parts):
                self._layers.append(grid)
                self._passed_over.update([*parts, *getattr(drawn, "labelTexts", ())])
        artists = [*axes.lines, *axes.collections, *axes.patches, *axes.images, *axes.texts]
        for artist in [*artists, *axes.tables, *axes.artists]:
            if artist.get_visible() and artist not in self._passed_over:
                self._read_artist(artist)
        return {
            "layers": self._layers,
            "captions": self._captions,
            "title": " ".join(filter(None, self._title)),
            "x": x,
            "y": y,
        }

    def _read_artist(self, artist: Any) -> None:
        readers: dict[str, Callable[[Any], None]] = {
            "StripText": lambda strip: self._title.append(strip.get_text()),
            "Text": self._read_text,
            "Line2D": self._read_line,
            "PathCollection": self._read_scatter,
            "LineCollection": self._read_strokes,
            "PolyCollection": self._read_polygons,
            "QuadMesh": self._read_mesh,
            "AxesImage": self._read_image,
            "Wedge": self._read_wedge,
            "FancyArrow": self._read_arrow,
            **dict.fromkeys(("Rectangle", "Polygon", "PathPatch"), self._read_patch),
            **dict.fromkeys(("Legend", "Shadow", "OffsetBox"), lambda decoration: None),
        }
        known = next((name for name in _classes(artist) if name in readers), None)
        is_flat = self.axes.name == "rectilinear"
        if known is None or not (is_flat or known == "Text"):
            self.unread.append(type(artist).__name__ + ("" if is_flat else f" on {self.axes.name} axes"))
        else:
            readers[known](artist)

    def _add(self, kind: str, look: Record, **columns: Any) -> None:
        if any(look.get("colour", ["no colour"])):
            numbers = {name: _floats(columns[name]) for name in ("x", "y", "z", "size") if name in columns}
            self._layers.append({"kind": kind, **look, **columns, **numbers})

    def _in_data_units(self, vertices: Any, transform: Any) -> Any:
        """Convert vertices to the data's units. An end that is fixed to the frame becomes infinite."""
        import numpy as np

        vertices, data = _floats(vertices).reshape(-1, 2), self.axes.transData
        if transform.contains_branch(data):
            return vertices if transform is data else (transform - data).transform(vertices)
        follows = [False, False]
        if hasattr(transform, "_x"):  # a blend of two transforms
            follows = [part.contains_branch(data) for part in (transform._x, transform._y)]
        elif hasattr(transform, "_b") and hasattr(transform._b, "_x"):  # a patch's own, and then a blend
            return self._in_data_units(transform._a.transform(vertices), transform._b)
        if not any(follows):
            return data.inverted().transform(transform.transform(vertices))
        beyond = np.where(vertices > vertices.mean(axis=0), np.inf, -np.inf)
        return np.where(follows, vertices, beyond)

    def _read_line(self, line: Any) -> None:
        import numpy as np

        vertices, transform = line.get_xydata(), line.get_transform()
        x, y = self._in_data_units(vertices, transform).T
        if not len(x):
            return
        self._add("points", _look_of_markers(line), x=x, y=y)
        is_endless = not transform.contains_branch(self.axes.transData) and np.isfinite([x, y]).all()
        step = _STEPS.get(line.get_drawstyle(), "")
        self._add("line", _look_of_stroke(line), x=x, y=y, step=step, is_endless=bool(is_endless))

    def _read_scatter(self, scatter: Any) -> None:
        x, y = self._in_data_units(scatter.get_offsets(), scatter.get_offset_transform()).T
        columns = {"x": x, "y": y, **({"size": scatter.get_sizes()} if len(scatter.get_sizes()) > 1 else {})}
        if scatter.get_array() is None:
            shades = _numbers_behind(look := _look_of_shape(scatter))
            self._add("points", look, **columns, **({} if shades is None else {"z": shades}))
            return
        import numpy as np

        # A few distinct numbers are the codes of groups, which a legend may know by their colours.
        z = _floats(scatter.get_array())
        is_coded = len(np.unique(z[:_MOST_COLOURS])) < _MOST_COLOURS / 10
        self._add("points", {"colour": _hex_colours(scatter.to_rgba(z))} if is_coded else {}, **columns, z=z)

    def _read_strokes(self, strokes: Any) -> None:
        colours, dashes = _hex_colours(strokes.get_edgecolor()), strokes.get_linestyle()
        for at, path in enumerate(strokes.get_paths()):
            x, y = self._in_data_units(path.vertices, strokes.get_transform()).T
            look = {"colour": [colours[at % len(colours)]], "symbol": [str(dashes[at % len(dashes)])]}
            self._add("line", look, x=x, y=y)

    def _read_polygons(self, polygons: Any) -> None:
        if len(polygons.get_offsets()) > 1:  # as of hexagonal bins, or a field of arrows
            self.unread.append(f"{type(polygons).__name__} of repeated shapes")
            return
        look = _look_of_shape(polygons)
        if (shades := _numbers_behind(look)) is not None:  # tiles
            boxes = [path.get_extents() for path in polygons.get_paths()]
            x, y = [box.intervalx.mean() for box in boxes], [box.intervaly.mean() for box in boxes]
            self._add("grid", {}, x=x, y=y, z=shades, is_image=True)
            return
        for at, path in enumerate(polygons.get_paths()):
            own = {**look, "colour": [look["colour"][at % len(look["colour"])]]}
            self._read_outline(path, polygons.get_transform(), own, is_resampled=polygons in RESAMPLED)

    def _read_patch(self, patch: Any) -> None:
        frames = self.axes.transAxes, self.axes.figure.transFigure
        is_decoration = any(patch.get_data_transform() is frame for frame in frames)
        if not is_decoration:
            self._read_outline(patch.get_path(), patch.get_transform(), _look_of_shape(patch))

    def _read_outline(self, path: Any, transform: Any, look: Record, **traits: bool) -> None:
        vertices = path.vertices if path.codes is None else path.vertices[path.codes != path.CLOSEPOLY]
        x, y = self._in_data_units(vertices, transform).T
        if len(x):
            self._add("area", look, x=x, y=y, **traits)

    def _read_mesh(self, mesh: Any) -> None:
        corners, values = _floats(mesh.get_coordinates()), mesh.get_array()
        if values is None or values.ndim > 2:
            self.unread.append("mesh of colours")
            return
        middles = (
            corners if values.size == corners[..., 0].size else (corners[1:, 1:] + corners[:-1, :-1]) / 2
        )
        x, y = middles.reshape(-1, 2).T
        self._add("grid", {}, x=x, y=y, z=_floats(values).ravel(), is_image=True)

    def _read_image(self, image: Any) -> None:
        import numpy as np

        z, (left, right, bottom, top) = _floats(image.get_array()), image.get_extent()
        if z.ndim > 2:
            self.unread.append("image of colours")
            return
        first, last = (top, bottom) if image.origin == "upper" else (bottom, top)
        x, y = np.meshgrid(
            left + (right - left) * (np.arange(z.shape[1]) + 0.5) / z.shape[1],
            first + (last - first) * (np.arange(z.shape[0]) + 0.5) / z.shape[0],
        )
        self._add("grid", {}, x=x.ravel(), y=y.ravel(), z=z.ravel(), is_image=True)

    def _read_wedge(self, wedge: Any) -> None:
        label = "" if str(wedge.get_label()).startswith("_") else str(wedge.get_label())
        self._add("slices", _look_of_shape(wedge), z=[abs(wedge.theta2 - wedge.theta1) / 360], label=[label])

    def _read_arrow(self, arrow: Any) -> None:
        x, y = [arrow._x, arrow._x + arrow._dx], [arrow._y, arrow._y + arrow._dy]
        self._add("line", _look_of_shape(arrow), x=x, y=y)

    def _read_text(self, text: Any) -> None:
        words, is_annotation = text.get_text(), "Annotation" in _classes(text)
        is_placed = text.xycoords == "data" if is_annotation else text.get_transform() is self.axes.transData
        if not is_placed or self._is_a_pie:
            self._captions.append(words)
            return
        x, y = self._converted(text.xy if is_annotation else text.get_position())
        if words.strip():
            self._add("text", {}, x=[x], y=[y], text=[words])
        elif is_annotation and text.arrow_patch is not None and text.anncoords == "data":
            start = self._converted(text.get_position())
            self._add("line", _look_of_shape(text.arrow_patch), x=[start[0], x], y=[start[1], y])

    def _converted(self, place: Any) -> tuple[float, float]:
        x, y = self.axes.convert_xunits(place[0]), self.axes.convert_yunits(place[1])
        return _floats(x).item(), _floats(y).item()


def _read_axis(axes: Any, side: str) -> Record:
    import numpy as np

    axis, places = getattr(axes, f"{side}axis"), getattr(axes.get_position(), f"interval{side}")
    scale, limits = axis.get_transform(), getattr(axes, f"get_{side}lim")()
    ends = scale.transform(np.array(limits, dtype=float))
    ticks, formatter = _floats(axis.get_majorticklocs()), axis.get_major_formatter()
    record = {
        "values": scale.inverted().transform(np.linspace(ends[0], ends[1], _KNOTS)),
        "places": np.linspace(places[0], places[1], _KNOTS),
        "is_log": axis.get_scale() == "log",
        "is_date": any("Date" in name for name in _classes(axis.get_major_locator())),
        "title": axis.get_label_text(),
    }
    if set(_classes(formatter)).intersection(_TEXT_FORMATTERS):
        record.update(ticks=ticks, labels=[str(label) for label in formatter.format_ticks(ticks)])
    frequency = next(filter(None, (getattr(twin, "freq", None) for twin in _sharing_x(axes))), None)
    if side == "x" and frequency is not None and "pandas" in sys.modules:
        record.update(_periods(frequency, limits))
    return record


def _sharing_x(axes: Any) -> list[Any]:
    return [axes, *axes.get_shared_x_axes().get_siblings(axes)]


def _periods(frequency: Any, limits: Any) -> Record:
    """Return the first day of each period, since pandas draws a regular series against their numbers."""
    import numpy as np

    first, last = int(np.floor(min(limits))) - 1, int(np.ceil(max(limits))) + 1
    numbers = range(first, last + 1) if last - first <= _MOST_PERIODS else [first, last]
    starts = (sys.modules["pandas"].Period(ordinal=number, freq=frequency).start_time for number in numbers)
    return {
        "periods": _floats(list(numbers)),
        "days": _floats([start.timestamp() / 86_400 for start in starts]),
    }
