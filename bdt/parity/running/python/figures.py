"""See each figure that a port draws with matplotlib, and save what it shows.

A figure is read when it is saved or shown, or else when it is cleared or the script ends.
"""

from __future__ import annotations

import functools
import hashlib
import io
import os
import pickle
import sys
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    from .recorder import Recorder

# These limits stand in ../../figures/_form.py too, with their reasons.
_MOST_PICTURED_VALUES = 100_000
_MOST_PICTURES = 60
_PICTURE_PIXELS = 640
# Every artist reaches its axes through one of these.
_ADDERS = ("add_line", "add_collection", "add_patch", "add_image", "add_table", "_add_text")
_MOST_FRAMES_UP = 12


class _Page:
    """This notes which statements have drawn on a figure since it was last read."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.stacks: set[tuple[int, ...]] = set()


class FigureWatch:
    """This hooks into matplotlib. `reader` is the module that turns a figure into a record."""

    def __init__(self, recorder: Recorder, folder: str, reader: Any) -> None:
        self._recorder, self._folder, self._reader = recorder, folder, reader
        self._pages: dict[Any, _Page] = {}
        self._saved: set[bytes] = set()  # a hash of what each figure showed
        self._shown: list[Any] = []
        self._count = 0
        self._hooks: dict[str, Callable[[Any], None]] = {
            "matplotlib.figure": self._watch_figures,
            "matplotlib.pyplot": self._watch_pyplot,
            "seaborn._base": lambda module: self._watch_shades(module, "HueMapping", "__call__"),
            "plotnine.scales.scale_continuous": lambda module: self._watch_shades(
                module, "scale_continuous", "map"
            ),
        }

    def start(self) -> None:
        """Set the hooks when the port imports matplotlib, which most ports never do."""
        for name in [name for name in self._hooks if name in sys.modules]:
            self._hooks.pop(name)(sys.modules[name])
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """Set a module's hooks once it is loaded. Python asks this, since the watch is in `sys.meta_path`."""
        spec: Any = PathFinder.find_spec(name, path) if name in self._hooks else None
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_watch(module: Any) -> None:
                load(module)
                self._hooks.pop(name, lambda module: None)(module)

            spec.loader.exec_module = load_and_watch
        return spec

    def _watch_figures(self, module: Any) -> None:
        self._reader.watch_grids()
        axes_class = sys.modules["matplotlib.axes"].Axes
        for name in _ADDERS:
            self._hook(axes_class, name, after=self._note_artist)
        self._hook(module.Figure, "savefig", after=self._deliver)
        self._hook(module.Figure, "show", after=self._deliver)
        self._hook(module.Figure, "clear", before=self._deliver_if_unseen)

    def _watch_pyplot(self, pyplot: Any) -> None:
        self._hook(pyplot, "show", after=self.show_all)
        self._hook(pyplot, "gcf", before=self._close_shown)
        self._hook(pyplot, "figure", before=self._close_shown)

    def _watch_shades(self, module: Any, owner: str, name: str) -> None:
        plain = getattr(getattr(module, owner, None), name, None)

        def map_and_note(scale: Any, values: Any, *arguments: Any, **options: Any) -> Any:
            mapped = plain(scale, values, *arguments, **options)  # type: ignore[misc]
            is_of_colour = getattr(scale, "map_type", "") == "numeric" or {"color", "fill"} & {
                *getattr(scale, "aesthetics", ())
            }
            if is_of_colour and getattr(getattr(values, "dtype", None), "kind", "O") in "iuf":
                self._reader.SHADES.append(
                    (getattr(scale, "inverse", lambda same: same)(values.copy()), mapped)
                )
            return mapped

        if plain is not None:
            setattr(getattr(module, owner), name, functools.wraps(plain)(map_and_note))

    def _hook(self, owner: Any, name: str, before: Any = None, after: Any = None) -> None:
        plain = getattr(owner, name)

        @functools.wraps(plain)
        def hooked(*arguments: Any, **options: Any) -> Any:
            if before is not None and self._recorder.is_recording:
                before(*arguments[:2])
            result = plain(*arguments, **options)
            if after is not None and self._recorder.is_recording:
                after(*arguments[:2])
            return result

        setattr(owner, name, hooked)

    def _note_artist(self, axes: Any, artist: Any = None) -> None:
        if artist is not None and _is_called_by("seaborn.regression"):
            self._reader.RESAMPLED.add(artist)
        self._note_drawing(axes.figure.figure)

    def _note_drawing(self, figure: Any) -> None:
        if figure not in self._pages:
            self._count += 1
            self._pages[figure] = _Page(self._count)
        page, stack = self._pages[figure], tuple(self._recorder.running_statements())
        if stack not in page.stacks:
            page.stacks.add(stack)
            self._recorder.log.append({"kind": "drawing", "figure": page.number, "statements": list(stack)})

    def show_all(self, *ignored: Any) -> None:
        """Read the open figures, as when plt.show() is called or a notebook's cell ends."""
        helpers = sys.modules.get("matplotlib._pylab_helpers")
        self._shown = [manager.canvas.figure for manager in helpers.Gcf.figs.values()] if helpers else []
        for figure in self._shown:
            self._deliver_if_unseen(figure)

    def _close_shown(self, *ignored: Any) -> None:
        """Close the figures that were shown.

        On a screen they would be gone, so the next plot is a new one.
        """
        if self._shown and not _is_called_by("matplotlib.pyplot", "savefig"):
            shown, self._shown = self._shown, []
            for figure in shown:
                sys.modules["matplotlib.pyplot"].close(figure)

    def display(self, value: Any) -> bool:
        """Read a value that a notebook displays, and tell whether it was a figure."""
        library = type(value).__module__.partition(".")[0]
        if library == "plotnine" and hasattr(value, "draw"):
            value = value.draw()
        elif not (library == "matplotlib" and hasattr(value, "savefig")):
            return False
        self._deliver(value)
        return True

    def finish(self) -> None:
        for figure in list(self._pages):
            self._deliver(figure)

    def _deliver_if_unseen(self, figure: Any, *ignored: Any) -> None:
        if figure in self._pages:
            self._deliver(figure)

    def _deliver(self, figure: Any, target: Any = None) -> None:
        """Save what a figure shows.

        One that is delivered twice, as when it is saved and shown, counts once.
        """
        with self._recorder.quietly():
            record = _read(self._reader.read_figure, figure)
            content = _hash_of(record)
        is_unreadable = bool(record.get("unread") or record.get("is_too_large"))
        has_layers = any(panel["layers"] for panel in record.get("panels", ()))
        is_new = content not in self._saved if has_layers else is_unreadable and figure in self._pages
        if is_new:
            self._note_drawing(figure)
        page = self._pages.pop(figure, None)
        if is_new and page is not None:
            self._saved.add(content)
            with self._recorder.quietly():
                self._save(figure, record, f"figure-{page.number}", _name_of(target))
            self._recorder.log.append(
                {"kind": "figure", "figure": page.number, "member": f"figure-{page.number}"}
            )

    def _save(self, figure: Any, record: Any, member: str, name: str) -> None:
        path = os.path.join(self._folder, member)
        is_small = self._reader.size_of(record) <= _MOST_PICTURED_VALUES
        if record.get("panels") and is_small and len(self._saved) <= _MOST_PICTURES:
            placed = _read(lambda figure: self._with_picture(figure, f"{path}.png"), figure)
            record = placed if placed.get("panels") else record
        with open(f"{path}.pickle", "wb") as file:
            pickle.dump({**_portable(record), "file": name}, file, 4)

    def _with_picture(self, figure: Any, path: str) -> Any:
        """Draw a figure, and read it as it is laid out. It is left as it was, since it may be saved again."""
        positions = [
            (axes, axes.get_position(True), axes.get_position(), axes.get_in_layout()) for axes in figure.axes
        ]
        width, height = figure.get_size_inches()
        try:
            with sys.modules["matplotlib"].rc_context({"savefig.bbox": None}):
                figure.savefig(path, dpi=_PICTURE_PIXELS / (width * height) ** 0.5, format="png")
            return self._reader.read_figure(figure)
        finally:
            for axes, original, active, is_in_layout in positions:
                axes.set_position(original, "original")
                axes.set_position(active, "active")
                axes.set_in_layout(is_in_layout)


def _read(read: Callable[[Any], Any], figure: Any) -> Any:
    try:
        return read(figure)
    except Exception:  # the port must go on, whatever it has drawn
        return {"unread": ["an artist of a form that bdt does not know"]}


def _name_of(target: Any) -> str:
    """Return the name of the file that a figure is saved to, without its folder and its ending."""
    is_a_path = isinstance(target, (str, os.PathLike))
    return os.path.splitext(os.path.basename(target))[0] if is_a_path else ""


def _is_called_by(module: str, function: str = "") -> bool:
    frame: Any = sys._getframe()
    for _ in range(_MOST_FRAMES_UP):
        if (frame := frame.f_back) is None:
            break
        if frame.f_globals.get("__name__") == module and function in ("", frame.f_code.co_name):
            return True
    return False


def _hash_of(record: Any) -> bytes:
    """Return a hash of the data and the labels in a figure, which its layout does not change."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer)
    pickler.fast = True  # so that equal texts give equal bytes
    pickler.dump(_portable(record, without=("places", "values", "ticks")))
    return hashlib.sha256(buffer.getbuffer()).digest()


def _portable(record: Any, without: tuple[str, ...] = ()) -> Any:
    """Return a record with its arrays as bytes, since bdt's numpy may be older than the port's."""
    if isinstance(record, dict):
        return {name: _portable(part, without) for name, part in record.items() if name not in without}
    if isinstance(record, list) and not (record and type(record[0]) is str):
        return [_portable(part, without) for part in record]
    if hasattr(record, "astype"):
        return record.astype("<f8").tobytes()
    return record
