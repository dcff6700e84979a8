"""Says on stderr how far a run has got."""

import sys
import time


class Progress:
    def __init__(self, total: int) -> None:
        self.total = total
        self.done = 0
        self.started = time.monotonic()

    def advance(self) -> None:
        self.done += 1

    def say(self, what: str) -> None:
        """A terminal gets one line that changes, and a log a line for each step."""
        minutes, seconds = divmod(round(time.monotonic() - self.started), 60)
        bar = "#" * (20 * self.done // max(self.total, 1))
        line = f"[{bar:20}] {self.done}/{self.total} {minutes}:{seconds:02} {what}"
        if sys.stderr.isatty():
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr)

    def finish(self) -> None:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)
