"""Showing how far a run has come."""

import contextlib
import sys
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def progress(total: int, done: int, noun: str) -> Iterator[Callable[[int, str], None]]:
    """Give `show(count, note)`: a bar in a terminal, and in a log a line for each twentieth."""
    if sys.stderr is not None and sys.stderr.isatty():
        from rich import console
        from rich import progress as bars

        columns = (bars.BarColumn(), bars.MofNCompleteColumn(), noun, bars.TimeRemainingColumn())
        with bars.Progress(
            *columns, "{task.description}", console=console.Console(stderr=True)
        ) as bar:
            task = bar.add_task("", total=total, completed=done)
            yield lambda count, note: bar.update(task, completed=count, description=note)
        return

    def line(count: int, note: str) -> None:
        nonlocal done
        if 20 * count // total > 20 * done // total:
            say(f"{count}/{total} {noun} {note}".rstrip())
        done = count

    yield line


def say(message: str) -> None:
    """Print to stderr. A reader that has gone away does not stop the run."""
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)
