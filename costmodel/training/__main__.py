"""The command line of scripts/train."""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .collect import HOST, Timings, collect
from .fit import Predictor, Sample
from .tools import TrainingError, advise

BUILD = Path(__file__).resolve().parents[2] / "build"
SIDES = ("on_host", "on_device")
# One nest in this many takes no part in the fit.
HELD_OUT = 8


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/train",
        description="Times generated loop nests on the host and on the default device, and trains "
        "a cost model. Keep the machine quiet. Run it again to go on after an interruption.",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    parser.add_argument("--nests", type=int, default=400, metavar="N", help="default: 400")
    parser.add_argument(
        "--work",
        type=Path,
        default=BUILD / "training",
        metavar="FOLDER",
        help="where the timings are kept (default: build/training)",
    )
    parser.add_argument(
        "--aclang",
        type=Path,
        default=BUILD / "bin/aclang",
        metavar="PATH",
        help="use this compiler, and skip scripts/setup",
    )
    arguments = parser.parse_args()
    if arguments.nests < 2:
        parser.error("--nests needs at least 2")
    if not arguments.output.parent.is_dir():
        parser.error(f"there is no folder {arguments.output.parent}")
    return arguments


def samples_of(timings: Timings, aclang: Path) -> dict[str, list[Sample]]:
    loop = advise(aclang, timings.source, timings.flags, timings.size_lists)["loops"][0]
    features = {variant["description"]: variant["features"] for variant in loop["variants"]}
    features[HOST] = loop["host_features"]
    samples: dict[str, list[Sample]] = {side: [] for side in SIDES}
    for name, all_seconds in timings.seconds.items():
        samples["on_host" if name == HOST else "on_device"] += [
            Sample(each["terms"], each["inputs"], seconds)
            for each, seconds in zip(features.get(name, []), all_seconds, strict=False)
        ]
    return samples


def train(timed: list[Timings], aclang: Path, cores: int) -> dict[str, Any]:
    with ThreadPoolExecutor(cores) as pool:
        described = pool.map(lambda timings: samples_of(timings, aclang), timed)
        nests = list(tqdm(described, desc="features", unit="nest", total=len(timed)))
    report: dict[str, Any] = {"nests": len(nests)}
    model = {
        "format": "aclang-cost-model",
        "version": 1,
        "device": timed[0].device,
        "cores": cores,
        "training": report,
    }
    for side in tqdm(SIDES, desc="fitting", unit="side"):
        fitted: list[Sample] = []
        held_out: list[Sample] = []
        for timings, samples in zip(timed, nests, strict=True):
            (fitted if timings.number % HELD_OUT else held_out).extend(samples[side])
        predictor = Predictor(fitted)
        model[side] = predictor.as_json()
        report[side] = {"fitted": len(fitted), "held_out": len(held_out)}
        report[side].update(predictor.errors(held_out))
    return model


def main() -> int:
    arguments = parse_arguments()
    cores = len(os.sched_getaffinity(0))
    try:
        timed = collect(arguments.nests, arguments.aclang, arguments.work, cores)
        model = train(timed, arguments.aclang, cores)
        arguments.output.write_text(json.dumps(model, separators=(",", ":")) + "\n")
    except (TrainingError, OSError) as error:
        print(f"scripts/train: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("scripts/train: stopped; the same command goes on from here", file=sys.stderr)
        return 130
    print(f"Wrote {arguments.output}, for {model['device']}.")
    for side in SIDES:
        report = model["training"][side]
        print(
            f"Median error {side.replace('_', ' the ')}, over {report['held_out']} held-out "
            f"timings: {report['median_error']:.1%} "
            f"({report['analytical_median_error']:.1%} with no network)"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
