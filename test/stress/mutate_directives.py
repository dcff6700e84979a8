"""Fuzzes the parsers of directives, by damaging those of the test programs.

aclang must compile the result, or refuse it with a message. A crash that stock Clang has too is
counted, and is no failure.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
FAMILIES = {
    "hmpp": ["-fhmpp"],
    "mic": ["-fmic-offload"],
    "openacc": ["-fopenacc"],
    "openmp": ["-fopenmp-targets=spir64", "-fopenmp-version=52"],
    "scop": ["-fscop"],
}
ODD_TOKENS = [*"()[]{}<>,;:=*&.-#", '""', '"', "::", "0", "-1", "99999999999999999999", "1.5", "é"]
TOKEN = re.compile(r'"[^"]*"|\w+|\S')


def is_directive(line):
    return re.match(r"\s*#pragma (?!once)", line) is not None


def mutate(lines, vocabulary, rng):
    lines = list(lines)
    for _ in range(rng.choice([1, 1, 2, 4])):
        places = [number for number, line in enumerate(lines) if is_directive(line)]
        at = rng.choice(places or [0])
        if rng.random() < 0.15:
            lines.insert(rng.randrange(len(lines)), rng.choice([lines[at], "", lines.pop(at)]))
            continue
        tokens = TOKEN.findall(lines[at])[2:]
        start = rng.randint(min(1, len(tokens)), len(tokens))
        end = start + rng.choice([0, 1, 1, 2, 5, 99])
        other = rng.choice(vocabulary)
        first = rng.randrange(len(other))
        tokens[start:end] = rng.choice(
            [
                [],
                [rng.choice(ODD_TOKENS)],
                other[first : first + 1],
                other[first:],
                tokens[start:] * 2,
            ]
        )
        lines[at] = "#pragma " + " ".join(tokens)
    return "\n".join(lines) + "\n"


def outcome_of(compiler, flags, source):
    command = [
        compiler,
        *flags,
        "-w",
        "-fno-crash-diagnostics",
        "-S",
        "-emit-llvm",
        "-o",
        "/dev/null",
    ]
    try:
        result = subprocess.run(
            [*command, source], capture_output=True, text=True, errors="replace", timeout=60
        )
    except subprocess.TimeoutExpired:
        return "FAULT"
    if result.returncode == 0:
        return "compiled"
    crashed = re.search("internal error|Stack dump|crashed", result.stderr)
    return (
        "refused"
        if result.returncode == 1 and "error" in result.stderr and not crashed
        else "FAULT"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aclang")
    parser.add_argument("families", type=lambda text: text.split(","), help=", ".join(FAMILIES))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=sys.maxsize)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--keep", metavar="FOLDER", help="where failing programs are left")
    arguments = parser.parse_args()
    samples = []
    for family in arguments.families:
        for path in sorted((TESTS / "programs" / family).glob("*.c")):
            lines = path.read_text(errors="replace").replace("\\\n", " ").splitlines()
            if any(map(is_directive, lines)):
                samples.append((family, path, lines))
    vocabulary = [TOKEN.findall(x)[2:] for *_, lines in samples for x in lines if is_directive(x)]
    rng, counts, start = random.Random(arguments.seed), Counter(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "mutant.c")
        while counts.total() < arguments.runs and time.monotonic() - start < arguments.seconds:
            family, path, lines = rng.choice(samples)
            source.write_text(mutate(lines, vocabulary, rng))
            common = ["-I", TESTS / "support", "-I", path.parent, "-I", path.parent / "Inputs"]
            own = [*FAMILIES[family], "--kernel-formats=source", "--offload-arch=cpu"]
            outcome = outcome_of(arguments.aclang, [*common, *own], source)
            # Without -fopenacc: aclang must refuse the OpenACC on which Clang would crash.
            stock = [*common, "-fopenmp", "-fopenmp-version=52"]
            if outcome == "FAULT" and outcome_of("clang-22", stock, source) == "FAULT":
                outcome = "crashed Clang too"
            if outcome == "FAULT":
                name = f"{family}-{arguments.seed}-{counts.total()}.c"
                print(f"FAULT: {name}, from {path.name}", file=sys.stderr, flush=True)
                if arguments.keep:
                    Path(arguments.keep).mkdir(parents=True, exist_ok=True)
                    Path(arguments.keep, name).write_text(source.read_text())
            counts[outcome] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    return 1 if counts["FAULT"] or not counts["refused"] else 0


if __name__ == "__main__":
    sys.exit(main())
