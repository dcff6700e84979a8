"""The command line of `scripts/benchmark advice`."""

import argparse
import json
import re
import sys
from pathlib import Path

from benchmark.arguments import add_paths
from benchmark.processes import BenchmarkError, execute
from benchmark.progress import Progress

from .score import summarize

KERNELS = Path(__file__).resolve().parents[1]
SECONDS_IN_RUN = 0.5
MOST_REPEATS = 8


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark advice",
        description="Measures every variant of every parallel loop of polybench/, and scores the "
        "advisor's predictions. ACLANG_MODEL chooses the model.",
    )
    parser.add_argument("kernels", nargs="*", help="default: all")
    parser.add_argument("--scale", default="0.4", help="of the large sizes (default: 0.4)")
    parser.add_argument("--repeats", default="4", help="runs of each variant (default: 4)")
    parser.add_argument(
        "--reports",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="only score this JSON, from aclang-advisor --json --measure",
    )
    add_paths(parser)
    return parser.parse_args()


def measure(kernel: Path, arguments: argparse.Namespace) -> Path:
    """The advisor leaves alone a directive that comes from a macro, so those are expanded first."""
    aclang, stem = str(arguments.aclang), str(arguments.output / f"advice-{kernel.stem}")
    source, scale = f"{stem}.c", ["--scale", arguments.scale]
    execute([aclang, "-E", "-P", "-fopenmp", "-DHOST_THREADS", str(kernel), "-o", source])
    # The number of repeats depends on time, so it joins the line that the advisor does not compare.
    Path(source).write_text(Path(source).read_text().replace("%d\\nseconds:", "%d, seconds:"))
    execute([aclang, "-O3", "-w", source, "-lm", "-o", stem])
    output = execute([stem, *scale, "--repeats", "1", "--no-check", "--save", f"{stem}.out"]).output
    names = re.findall(r"(\w+) = extent\(", kernel.read_text())
    values = re.findall(r"\d+", output.splitlines()[0])
    sizes = ",".join(f"{name}={value}" for name, value in zip(names, values, strict=True))
    seconds = float(re.findall(r"seconds: (\S+)", output)[0])
    repeats = max(min(int(SECONDS_IN_RUN / seconds), MOST_REPEATS), 1)
    report = Path(f"{stem}.json")
    output = execute(
        [str(arguments.aclang.with_name("aclang-advisor")), "--json", "--measure", "-w", source]
        + ["--repeats", arguments.repeats, "--size", sizes]
        + ["--", *scale, "--repeats", str(repeats), "--expect", f"{stem}.out"]
    ).output
    # Its warnings come after the JSON.
    report.write_text(output[: json.JSONDecoder().raw_decode(output)[1]])
    return report


def main() -> int:
    arguments = parse_arguments()
    reports = arguments.reports or []
    kernels = [KERNELS / f"{name}.c" for name in arguments.kernels] or sorted(KERNELS.glob("*.c"))
    arguments.output.mkdir(parents=True, exist_ok=True)
    progress = Progress(len(kernels))
    status = 0
    for kernel in [] if reports else kernels:
        progress.say(kernel.stem)
        try:
            reports.append(measure(kernel, arguments))
        except BenchmarkError as error:
            print(f"{kernel.stem}: {error}", file=sys.stderr)
            status = 1
        progress.advance()
    progress.finish()
    print(summarize([loop for path in reports for loop in json.loads(path.read_text())["loops"]]))
    return status


if __name__ == "__main__":
    sys.exit(main())
