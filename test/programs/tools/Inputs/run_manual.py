"""run_manual.py CHECKOUT BUILD FOLDER

Runs each `sh` block of each page, in a folder that looks like the checkout.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

checkout, build, folder = map(Path, sys.argv[1:])
# The project's scripts take minutes or hours, and have tests of their own.
SCRIPTS = {
    "benchmark": '"$real" "$@" --help',
    "train": '"$real" "$@" --help',
    "aarch64": '(($# == 0)) || "$real" "$@"',
    "stress": 'grep -q "^$1)" "$real"',
    "demo": 'test -x "$real"',
    "test": 'test -x "$real"',
}
NEEDS = {
    "aoc ": shutil.which("aoc"),
    "nvcc ": shutil.which("nvcc") and (build / "lib/liboclrt-cuda.a").exists(),
    "scripts/aarch64": (build / "aarch64/lib/liboclrt.so").exists(),
}


def runnable_part(block):
    """A block stops at the first line that needs what this machine lacks."""
    for start, is_present in NEEDS.items():
        if not is_present:
            block = ("\n" + block).split("\n" + start)[0]
    return block


def prepare(place):
    (place / "scripts").mkdir(parents=True)
    for name, command in SCRIPTS.items():
        script = place / "scripts" / name
        script.write_text(f"#!/bin/bash\nreal='{checkout}/scripts/{name}'\n{command}\n")
        script.chmod(0o755)
    (place / "build").symlink_to(build)
    (place / "examples").symlink_to(checkout / "examples")
    (place / "test").symlink_to(checkout / "test")


environment = os.environ | {
    "PATH": f"{build}/bin:{os.environ['PATH']}",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
    "LIT_OPTS": f"-Dbuild={build} -Doutput={folder}/lit",
}
blocks_run = 0
for page in [checkout / "README.md", *sorted(checkout.glob("docs/*.md"))]:
    prepare(folder / page.stem)
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        print(f"{page.name}:\n{block}", flush=True)
        # `set -e` overlooks a failure before `&&`.
        script = runnable_part(block).replace(" && ", "\n")
        subprocess.run(["bash", "-ec", script], cwd=folder / page.stem, env=environment, check=True)
        blocks_run += 1
assert blocks_run > 20
