"""The flags that every benchmark takes."""

import argparse
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--aclang",
        type=Path,
        default=BUILD / "bin/aclang",
        metavar="PATH",
        help="use this compiler, and skip scripts/setup",
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=BUILD / "benchmark",
        metavar="FOLDER",
        help="where programs are built (default: build/benchmark)",
    )
