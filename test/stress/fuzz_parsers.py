"""fuzz_parsers.py ACLANG FUZZER PARSER FOLDER [FLAG...]

Makes seeds from the test programs in the folder, and runs libFuzzer on them with those flags.
"""

import os
import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
SOURCES = [
    "openmp/reduction-levels.c",
    "openmp/struct-members.c",
    "openmp/serial-control-flow.c",
    "openmp/last-values.c",
]


def images():
    for path in sorted(PROGRAMS.glob("*/Inputs/*.o")):
        contents = path.read_bytes()
        for magic in (b"ACLIMG", b"ACLUNIT"):
            if magic in contents:
                yield contents[contents.index(magic) :][:60000]


def modules(aclang):
    for name in SOURCES:
        command = [aclang, "--emit=ir", "-I", PROGRAMS.parent / "support", PROGRAMS / name]
        yield subprocess.run(command, capture_output=True, check=True).stdout
    for image in images():
        if b"(aclang-ir" in image:
            text = image[image.index(b"(aclang-ir") :]
            yield text[: text.index(b"\0")]


def seeds_of(parser, aclang):
    if parser in ("tuning", "model"):
        return [path.read_bytes() for path in PROGRAMS.glob(f"*/Inputs/{parser}-v*.json")]
    return list(images() if parser == "image" else modules(aclang))


def main():
    aclang, fuzzer, parser, folder, *flags = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    seeds = seeds_of(parser, aclang)
    assert seeds
    for number, seed in enumerate(seeds):
        Path(folder, f"seed-{number}").write_bytes(seed)
    command = [fuzzer, folder, f"-artifact_prefix={folder}-", "-timeout=20", *flags]
    return subprocess.run(command, env=os.environ | {"FUZZED_PARSER": parser}).returncode


if __name__ == "__main__":
    sys.exit(main())
