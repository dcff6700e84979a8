"""Writes the measurements as Markdown."""

import statistics
import textwrap
from collections.abc import Iterator, Sequence

from . import chart, machine
from .measure import Bench, Failure, Memory, Outcome, Timing
from .toolchains import COMPILERS

Results = dict[str, dict[str, Outcome]]
"""By kernel, and then by toolchain."""


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths, strict=True)]
        return "| " + " | ".join([cells[0].ljust(widths[0]), *padded[1:]]) + " |"

    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(map(line, [heading, rule, *rows]))


def milliseconds(outcome: Outcome | None) -> str:
    if isinstance(outcome, Failure):
        return "FAILED" if outcome.was_built else "not built"
    return f"{outcome.seconds * 1e3:.2f}" if outcome else "-"


def speed_ratio(ours: Outcome, theirs: Outcome | None) -> str:
    if isinstance(ours, Timing) and isinstance(theirs, Timing):
        return f"{theirs.seconds / ours.seconds:.2f}"
    return "-"


def hardware(results: Results) -> str:
    places = {
        name: outcome.runs_on
        for outcomes in results.values()
        for name, outcome in outcomes.items()
        if isinstance(outcome, Timing) and outcome.runs_on
    }
    lines = [f"- {name} runs on: {place}" for name, place in places.items()]
    return "\n".join([f"- CPU: {machine.describe_cpu()}", *lines])


def times(results: Results, names: Sequence[str]) -> str:
    rows = [
        [kernel, *(milliseconds(outcomes.get(name)) for name in names)]
        for kernel, outcomes in results.items()
    ]
    return table(["kernel", *names], rows)


def against_fastest(results: Results) -> dict[str, tuple[float, str]]:
    """By kernel: aclang's speed as a multiple of the fastest other compiler's, and its name."""
    speeds = {}
    for kernel, outcomes in results.items():
        timed = {name: each.seconds for name, each in outcomes.items() if isinstance(each, Timing)}
        peers = [name for name in COMPILERS if name in timed]
        if peers and "aclang" in timed:
            fastest = min(peers, key=timed.__getitem__)
            speeds[kernel] = timed[fastest] / timed["aclang"], fastest
    return speeds


def mean_speed(results: Results) -> str:
    speeds = [ratio for ratio, _ in against_fastest(results).values()]
    return f"geometric mean of {len(speeds)}: {statistics.geometric_mean(speeds):.2f}"


def svg(results: Results) -> str:
    return chart.draw(
        against_fastest(results),
        "aclang's speed as a multiple of the fastest other compiler's",
        f"{machine.describe_cpu()}; transfers included; {mean_speed(results)}",
    )


def ratios(results: Results, peers: Sequence[str]) -> str:
    fastest = {kernel: f"{ratio:.2f}" for kernel, (ratio, _) in against_fastest(results).items()}
    rows = [
        [
            kernel,
            *(speed_ratio(outcomes["aclang"], outcomes.get(peer)) for peer in peers),
            fastest.get(kernel, "-"),
        ]
        for kernel, outcomes in results.items()
    ]
    return table(["kernel", *peers, "fastest compiler"], rows)


def compile_times(results: Results) -> str:
    rows = [
        [
            kernel,
            ours.size,
            f"{ours.compile_seconds:.2f}",
            f"{ours.compile_bytes / 2**20:.0f}",
            f"{ours.cold_startup_seconds:.2f}",
            f"{ours.warm_startup_seconds:.2f}",
        ]
        for kernel, outcomes in results.items()
        if isinstance(ours := outcomes["aclang"], Timing)
    ]
    heading = ["kernel", "size", "seconds to compile", "MiB", "first start-up", "later start-up"]
    return table(heading, rows)


def peak_memory(memory: Memory) -> str:
    def mebibytes(count: float) -> str:
        return f"{count / 2**20:.1f} MiB"

    verdict = "within" if memory.peak_bytes <= memory.limit_bytes else "OVER"
    return (
        f"gemm's peak memory is {mebibytes(memory.peak_bytes)}, {verdict} the limit of "
        f"{mebibytes(memory.limit_bytes)}: two copies of {mebibytes(memory.data_bytes)} of data, "
        f"plus {mebibytes(memory.empty_program_bytes)} for an empty OpenCL program, plus 10%."
    )


def failures(results: Results) -> Iterator[str]:
    """A peer that is not installed fails alike for each kernel, so only its first is shown."""
    unbuilt = set()
    for kernel, outcomes in results.items():
        for name, outcome in outcomes.items():
            if isinstance(outcome, Timing) or (not outcome.was_built and name in unbuilt):
                continue
            if not outcome.was_built:
                unbuilt.add(name)
            yield f"{name} {'failed on' if outcome.was_built else 'cannot build'} {kernel}:"
            yield textwrap.indent(outcome.reason, "    ")


def paragraphs(
    results: Results, peers: Sequence[str], bench: Bench, memory: Memory | None
) -> Iterator[str]:
    yield hardware(results)
    yield (
        f"Milliseconds, transfers included: the best of {bench.rounds} x {bench.repeats} runs. A "
        "round ends early once it has taken 2 s. Each time shown is of a build that gave GCC's "
        "sequential result."
    )
    yield times(results, ["aclang", *peers])
    if peers:
        yield "aclang's speed as a multiple of each peer's. Above 1, aclang is faster."
        yield ratios(results, peers)
    if against_fastest(results):
        yield f"Against the fastest compiler, the {mean_speed(results)}."
    yield (
        "The sizes, what aclang takes to compile and link each file at -O3 with every format, and "
        "the seconds to open the device and build or load the kernels, which no time above holds."
    )
    yield compile_times(results)
    if memory:
        yield peak_memory(memory)
    yield from failures(results)
