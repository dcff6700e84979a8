"""Compares generated programs under aclang with their results on the host."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import random_directives

HERE = Path(__file__).resolve().parent
NESTS_IN_FILE = 20


class Outcome(Exception):
    """Its first argument is "refused", "skipped" or "FAULT", and its second the cause."""


def execute(command, folder, seconds, environment=None):
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, -1, "", "it did not end")


def first_error(result):
    found = re.search(r"error: (.*)", result.stderr)
    return re.sub(r"'[^']*'", "'…'", found[1]) if found else result.stderr[-200:]


def run_offloaded(aclang, flags, folder):
    command = [aclang, "-fopenmp-targets=spir64", "--kernel-formats=source", *flags]
    built = execute([*command, "program.c", "-lm", "-o", "program"], folder, 600)
    if built.returncode != 0:
        is_fault = built.returncode != 1 or re.search("internal error|crashed", built.stderr)
        raise Outcome("FAULT" if is_fault else "refused", first_error(built))
    # These programs have no races and no mistakes with their data.
    if found := re.search(r"warning: .*(not independent|so race).*", built.stderr):
        raise Outcome("FAULT", found[0])
    environment = {
        "OMP_TARGET_OFFLOAD": "mandatory",
        "ACLANG_PROFILE": f"{folder}/profile.json",
        "ACLANG_PREBUILD": "off",
        "XDG_CACHE_HOME": folder,
    }
    ran = execute(["./program"], folder, 600, environment)
    if ran.returncode != 0:
        raise Outcome("FAULT", f"status {ran.returncode}: {first_error(ran)}")
    if json.loads(Path(folder, "profile.json").read_text())["kernel_launches"] == 0:
        raise Outcome("FAULT", "no kernel ran")
    return ran.stdout


def flags_for(seed):
    choose = random.Random(seed).choice
    level = choose(
        [["-O2"], ["-O2"], ["-O2", "-tile-size=5,18"], ["-O0"], ["-O1", "-foffload-check"]]
    )
    return [*level, "--offload-arch=" + choose(["cpu", "cpu", "cpu", "cpu", "gpu", "fpga"])]


def try_nests(aclang, numbers, folder):
    Path(folder, "program.c").write_text(random_directives.source_of(numbers))
    output = run_offloaded(aclang, ["-fopenacc", *flags_for(numbers[0] // NESTS_IN_FILE)], folder)
    if output != "done\n":
        raise Outcome("FAULT", output.splitlines()[0])


def try_csmith(aclang, numbers, folder):
    seed = numbers[0]
    choose = random.Random(seed).choice
    shape = ["--no-argc", "--max-funcs", "3", "--max-block-depth", "3", "--max-array-dim", "2"]
    shape += [choose(["--", "--no-"]) + x for x in ("pointers", "volatiles", "packed-struct")]
    text = execute(["csmith", "--seed", str(seed), *shape], folder, 60).stdout
    Path(folder, "program.c").write_text(text + '#include "main.h"\n')
    flags = ["-w", "-I", str(HERE / "csmith"), "-I", "/usr/include/csmith"]
    execute([aclang, *flags, "program.c", "-o", "host"], folder, 60).check_returncode()
    expected = execute(["./host"], folder, 1)
    if expected.returncode != 0:
        raise Outcome("skipped", "it runs too long on the host")
    flags += [choose(["-O0", "-O2"]), "--offload-arch=cpu"]
    if run_offloaded(aclang, flags, folder) != expected.stdout:
        raise Outcome("FAULT", "another checksum")


def outcomes_of(arguments, numbers):
    """A file that fails is halved until the programs to blame are found."""
    attempt = try_csmith if arguments.kind == "csmith" else try_nests
    with tempfile.TemporaryDirectory() as folder:
        try:
            attempt(arguments.aclang, numbers, folder)
            return [("right", "")] * len(numbers)
        except Outcome as outcome:
            found, source = outcome.args, Path(folder, "program.c").read_text()
    half = len(numbers) // 2
    parts = [numbers[:half], numbers[half:]] if half else []
    outcomes = [each for part in parts for each in outcomes_of(arguments, part)]
    if any(kind != "right" for kind, _ in outcomes):
        return outcomes
    print(f"{arguments.kind} {numbers[0]}: {found[0]}: {found[1]}", file=sys.stderr, flush=True)
    if arguments.keep and found[0] != "skipped":
        Path(arguments.keep, f"{arguments.kind}-{numbers[0]}.c").write_text(source)
    return [found, *outcomes[1:]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aclang")
    parser.add_argument("kind", choices=["csmith", "nests"])
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--keep", metavar="FOLDER", help="where failing programs are left")
    arguments = parser.parse_args()
    arguments.aclang = str(Path(arguments.aclang).absolute())
    seeds = range(arguments.first, arguments.first + arguments.count)
    size = 1 if arguments.kind == "csmith" else NESTS_IN_FILE
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    counts = Counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for outcomes in pool.map(lambda numbers: outcomes_of(arguments, numbers), batches):
            counts.update(outcomes)
    for (kind, cause), count in counts.most_common():
        print(count, kind, cause)
    return 1 if counts["right", ""] == 0 or any(kind == "FAULT" for kind, _ in counts) else 0


if __name__ == "__main__":
    sys.exit(main())
