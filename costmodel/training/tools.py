"""Runs the compiler, the advisor and the timed programs."""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

MOST_SECONDS = 300


class TrainingError(Exception):
    """A step that gave no result that can be trusted."""


def execute(
    command: Sequence[str | Path], text: str = "", environment: Mapping[str, str] | None = None
) -> str:
    words = [str(word) for word in command]
    try:
        finished = subprocess.run(
            words,
            input=text,
            env={**os.environ, **(environment or {})},
            capture_output=True,
            text=True,
            timeout=MOST_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise TrainingError(str(error)) from error
    if finished.returncode != 0:
        raise TrainingError(
            f"{shlex.join(words)} ended with status {finished.returncode}\n{finished.stderr}"
        )
    return finished.stdout


def advise(
    aclang: Path, source: str, flags: Sequence[str], size_lists: list[dict[str, int]]
) -> Any:
    """The advisor's JSON, with the source of each variant and its features at these sizes."""
    command: list[str | Path] = [aclang.with_name("aclang-advisor"), "--json", "--assume-restrict"]
    for sizes in size_lists:
        command += ["--features", ",".join(f"{name}={value}" for name, value in sizes.items())]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "nest.c")
        path.write_text(source)
        # An old model must not stand in the way of a new one.
        return json.loads(execute([*command, path, *flags], environment={"ACLANG_MODEL": ""}))
