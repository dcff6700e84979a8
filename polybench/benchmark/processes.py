"""Runs one command, and measures it."""

import os
import shlex
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


class BenchmarkError(Exception):
    """A step that gave no result that can be trusted."""


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_bytes: int


def execute(command: Sequence[str], environment: Mapping[str, str] | None = None) -> Finished:
    started = time.perf_counter()
    try:
        process = subprocess.Popen(
            command,
            env={**os.environ, **(environment or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise BenchmarkError(f"cannot start {command[0]}: {error.strerror}") from error
    with process:
        output = process.stdout.read() if process.stdout else ""
        # Popen.wait would discard the resource usage.
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise BenchmarkError(
            f"{shlex.join(command)} ended with status {process.returncode}\n{output.rstrip()}"
        )
    return Finished(output, time.perf_counter() - started, usage.ru_maxrss * 1024)
