"""Turns the JSON of `aclang-advisor --measure` into figures."""

import statistics
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

Variant = dict[str, Any]
Loop = dict[str, Any]
COMBINED = "target teams distribute parallel for"
NEAR = 1.1


def _half(variant: Variant, first: int) -> float:
    return float(min(variant["measured_runs"][first::2]))


def _combined(variants: list[Variant]) -> Variant:
    return next((each for each in variants if each["description"] == COMBINED), variants[0])


def _analytical(variants: list[Variant]) -> Variant:
    """Of those that it cannot tell apart, the plainest."""
    return min(variants, key=lambda each: (each["analytical_seconds"], len(each["description"])))


CHOOSERS: dict[str, Callable[[list[Variant]], Variant]] = {
    "the model": lambda variants: variants[0],
    "its analytical part alone": _analytical,
    "always the combined directive": _combined,
}


def _near(slowdowns: list[float]) -> str:
    return f"{sum(each <= NEAR for each in slowdowns) / len(slowdowns):.0%}"


def _median_error(ratios: Iterable[float]) -> str:
    errors = [abs(ratio - 1) for ratio in ratios]
    return f"{statistics.median(errors):.0%}" if errors else ""


def _fair_slowdowns(chosen: Variant, variants: list[Variant]) -> list[float]:
    """One of many equal variants is lucky, so half the runs find the best, and half time it."""
    return [
        _half(chosen, 1 - half) / _half(min(variants, key=partial(_half, first=half)), 1 - half)
        for half in (0, 1)
    ]


def summarize(loops: list[Loop]) -> str:
    faults = sum("fault" in variant for loop in loops for variant in loop["variants"])
    timed = [
        [each for each in loop["variants"] if len(each["measured_runs"]) > 1] for loop in loops
    ]
    timed = [variants for variants in timed if variants]
    everything = [variant for variants in timed for variant in variants]
    lines = [
        f"{len(timed)} loops with {len(everything)} variants. Variants that failed: {faults}.",
        "",
        "| choice | within 10% of the best | of the best, timed again | time beside the best "
        "| median error |",
        "|---|--:|--:|--:|--:|",
    ]
    if not timed:
        return lines[0]
    for (name, choose), key in zip(
        CHOOSERS.items(), ("predicted_seconds", "analytical_seconds", None), strict=True
    ):
        slowdowns = [
            choose(variants)["measured_seconds"] / min(v["measured_seconds"] for v in variants)
            for variants in timed
        ]
        fair = [each for variants in timed for each in _fair_slowdowns(choose(variants), variants)]
        ratios = [each[key] / each["measured_seconds"] for each in everything] if key else []
        lines.append(
            f"| {name} | {_near(slowdowns)} | {_near(fair)} "
            f"| {statistics.geometric_mean(slowdowns):.3f} | {_median_error(ratios)} |"
        )
    slowdowns = [
        _half(min(variants, key=lambda v: _half(v, 0)), 1) / min(_half(v, 1) for v in variants)
        for variants in timed
    ]
    ratios = [_half(each, 0) / _half(each, 1) for each in everything]
    lines.append(
        f"| noise: half the runs, judged by the other half | {_near(slowdowns)} | "
        f"| {statistics.geometric_mean(slowdowns):.3f} | {_median_error(ratios)} |"
    )
    host_errors = [
        abs(loop["host_seconds"] / loop["host_measured_seconds"] - 1)
        for loop in loops
        if "host_measured_seconds" in loop
    ]
    lines += ["", f"Median error on the host: {statistics.median(host_errors):.0%}."]
    return "\n".join(lines)
