"""Times the runtime's own costs, checks every result, and prints Markdown."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmark.arguments import add_paths
from benchmark.machine import describe_cpu
from benchmark.processes import BenchmarkError, Finished, execute

from . import many_regions

SOURCES = Path(__file__).resolve().parent


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark overheads", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("--only", choices=("launch", "start"), help="run one of the two parts")
    parser.add_argument("--scale", type=float, default=1, help="multiply every count by this")
    add_paths(parser)
    arguments = parser.parse_args()
    if not 0 < arguments.scale <= 100:
        parser.error("--scale must be above 0 and at most 100")
    return arguments


class Bench:
    def __init__(self, aclang: Path, folder: Path, scale: float) -> None:
        self.aclang = aclang
        self.folder = folder
        self.scale = scale

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 1)

    def build(self, name: str, inputs: Sequence[Path | str]) -> str:
        program = str(self.folder / name)
        flags = ["-O2", "-fopenmp-targets=spir64", "-o", program]
        execute([str(self.aclang), *flags, *map(str, inputs)])
        return program

    def run(self, command: Sequence[str], environment: Mapping[str, str]) -> Finished:
        profile = self.folder / "profile.json"
        profile.unlink(missing_ok=True)
        ours = {"OMP_TARGET_OFFLOAD": "mandatory", "ACLANG_PROFILE": str(profile)}
        finished = execute(command, {**ours, **environment})
        if not profile.exists() or json.loads(profile.read_text())["kernel_launches"] == 0:
            raise BenchmarkError(f"{command[0]} launched no kernels")
        return finished

    def launch(self) -> Iterator[str]:
        program = self.build("launch", [SOURCES / "launch.c", "-lOpenCL"])
        ranges, launches = self.scaled(100_000), self.scaled(1_000_000)
        command = [program, str(self.scaled(20_000)), str(ranges), str(launches)]
        yield "| waiting | other ranges | bare launch and wait, µs | region | following pointers |"
        yield "|---|---|---|---|---|"
        memory = []
        for waiting in ("always", "auto"):
            lines = self.run(command, {"ACLANG_WAIT": waiting}).output.splitlines()
            pairs = (line.split() for line in lines if line.startswith(("few", "many", "bytes")))
            figures = {name: float(value) for name, value in pairs}
            for state, count in (("few", 0), ("many", ranges)):
                bare = figures[f"{state}_bare"]
                ratios = (figures[f"{state}_{kind}"] / bare for kind in ("direct", "indirect"))
                cells = " | ".join(f"{ratio:.2f} x" for ratio in ratios)
                yield f"| {waiting} | {count:,} | {bare * 1e6:.1f} | {cells} |"
            growth = (figures["bytes_after"] - figures["bytes_before"]) / 1024
            memory.append(f"{growth:.0f} KiB with ACLANG_WAIT={waiting}")
        yield f"\nOver {launches:,} launches, resident memory grew by {', and '.join(memory)}."

    def start(self) -> Iterator[str]:
        regions = self.scaled(200)
        yield "| regions | files | first run, s | its CPU time, s | second run, s |"
        yield "|---|---|---|---|---|"
        for files in sorted({1, self.scaled(20)}):
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                sources = many_regions.write(Path(scratch), regions, files)
                program = self.build("many-regions", [*sources, "-lm"])
                caches = dict.fromkeys(("ACLANG_CACHE_DIR", "POCL_CACHE_DIR"), scratch)
                before = sum(os.times()[2:4])
                first = self.run([program], caches).seconds
                cpu = sum(os.times()[2:4]) - before
                second = self.run([program], caches).seconds
            yield f"| {regions} | {files} | {first:.1f} | {cpu:.1f} | {second:.2f} |"


def main() -> None:
    arguments = parse_arguments()
    folder = arguments.output.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.aclang.absolute(), folder, arguments.scale)
    print(f"- CPU: {describe_cpu()}")
    for name, part in (("launch", bench.launch), ("start", bench.start)):
        if arguments.only in (None, name):
            print()
            for line in part():
                print(line, flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"scripts/benchmark: error: {error}")
