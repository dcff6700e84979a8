"""Compares the CPU time in which aclang and Clang compile a file with no directives.

PYTHONPATH=polybench python3 -m benchmark.compile_time [--runs N] -- FLAG... FILE
"""

import argparse
import resource
import statistics
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(command: list[str]) -> float:
    start = children_seconds()
    subprocess.run([*command, "-c", "-o", "/dev/null"], check=True)
    return children_seconds() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aclang", default=str(CHECKOUT / "build" / "bin" / "aclang"))
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("arguments", nargs="+", help="the file, and flags for both compilers")
    options = parser.parse_args()

    for our_flags, their_flags in ([], []), (["-fopenmp-targets=spir64"], ["-fopenmp"]):
        ours = [options.aclang, *our_flags, *options.arguments]
        theirs = [options.clang, *their_flags, *options.arguments]
        # Taking turns gives both the same load.
        pairs = [(seconds_of(ours), seconds_of(theirs)) for _ in range(options.runs)]
        ratio = statistics.median(our / their for our, their in pairs)
        peer = statistics.median(their for _, their in pairs)
        print(f"{' '.join(['aclang', *our_flags]):32} {ratio:.2f} of Clang's {peer:.3f} s")


if __name__ == "__main__":
    main()
