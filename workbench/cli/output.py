"""Results, problems and progress on a terminal."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.scripting.json_values import json_values
from workbench.scripting.result_text import as_text


def print_outcome(name: str, work: Callable[[Progress], Result], as_json: bool, flags: Mapping[str, str]) -> int:
    """Returns the exit status. `flags` are by the name of the option that a message may blame."""
    try:
        with _shown_on_terminal(Progress()) as progress:
            result = work(progress)
        _print(json.dumps(json_values(result)) if as_json else as_text(result))
    except InputError as error:
        flag = f" (see {flags[error.field]})" if error.field and error.field in flags else ""
        print(f"workbench {name}: {error}{flag}", file=sys.stderr)
        return 2
    except MemoryError:
        print(f"workbench {name}: out of memory. Close other programs, or use a smaller input.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would complain again when it flushes at exit. A broken pipe only means that `head` has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the output: {error.strerror}. Send it somewhere else.") from error


@contextmanager
def _shown_on_terminal(progress: Progress) -> Iterator[Progress]:
    done = threading.Event()

    def show() -> None:
        while not done.wait(0.25):
            share = "" if progress.fraction is None else f"{progress.fraction:4.0%} "
            print(f"\r\x1b[K{share}{progress.message}", end="", file=sys.stderr, flush=True)
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield progress
    finally:
        progress.cancel()
        done.set()
        if thread.is_alive():
            thread.join()
