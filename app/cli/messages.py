"""Progress and messages, which go to standard error so that results can be piped."""

import sys


def say(message: str) -> None:
    print(message, file=sys.stderr)


class ProgressLine:
    """A `Progress` that rewrites one line on a terminal, and logs each new step elsewhere."""

    def __init__(self) -> None:
        self._message = ""

    def __call__(self, fraction: float, message: str) -> None:
        if sys.stderr.isatty():
            width = len(self._message)
            print(f"\r{fraction:4.0%} {message:{width}}", end="", file=sys.stderr, flush=True)
        elif message != self._message:
            say(f"{fraction:4.0%} {message}")
        self._message = message

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *exception: object) -> None:
        if sys.stderr.isatty() and self._message:
            print(f"\r{'':{len(self._message) + 5}}\r", end="", file=sys.stderr)
