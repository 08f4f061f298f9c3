"""Show a progress bar for the library's long runs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE = 2.0  # seconds


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the count that is done. Only a terminal or a notebook shows the bar."""
    start, bar = time.monotonic(), None
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())

    with ExitStack() as stack:

        def show(done: int) -> None:
            nonlocal bar
            if bar is None and is_watched and time.monotonic() - start > _PATIENCE:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(title, total=total)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done)

        yield show
