"""The kernels, and the ways to build them."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import machine

SOURCES = Path(__file__).resolve().parent.parent
BLAS_KERNELS = ("gemm", "2mm", "3mm", "syrk", "syr2k", "symm", "trmm", "atax", "mvt")
KERNELS = tuple(sorted(source.stem for source in SOURCES.glob("*.c")))
SCALES = {"mini": 0.02, "small": 0.06, "medium": 0.2, "large": 1.0, "extralarge": 2.0}
"""The presets of harness/main.h."""

LLVM_LIBRARIES = "/usr/lib/llvm-22/lib"
GCC = ("gcc", "-O3", "-march=native")
CLANG = ("clang-22", "-O3", "-march=native", f"-Wl,-rpath,{LLVM_LIBRARIES}")
THREADS = ("-fopenmp", "-DHOST_THREADS")
POLLY = (
    *("-mllvm=-polly", "-mllvm=-polly-parallel", "-mllvm=-polly-vectorizer=stripmine"),
    # Polly spends 10 s on each matrix product, so it is kept away from the sequential copy.
    *("-fno-inline-functions", "-mllvm=-polly-only-func=^kernel$"),
)
MANDATORY = {"OMP_TARGET_OFFLOAD": "mandatory"}

DIRECTIVES = {
    "acc-parallel": ("-fopenacc",),
    "acc-kernels": ("-fopenacc", "-DFIND_PARALLELISM"),
    "hmpp": ("-fhmpp",),
    "mic": ("-fmic-offload",),
    "auto": ("-fauto-offload", "-DHOST_THREADS", "-march=native"),
    "plain": ("-fopenmp-targets=spir64", "-fopt-poly=none"),
    "checked": ("-fopenmp-targets=spir64", "-foffload-check"),
}
"""The peers that are aclang itself, with other directives or flags."""
TRANSLATIONS = {"mic": ("-fopenacc", "--emit=mic")}


@dataclass(frozen=True)
class Toolchain:
    name: str
    compiler: tuple[str, ...]
    """The compiler and its flags, in which {kernel} stands for the kernel's name."""
    libraries: tuple[str, ...] = ()
    launcher: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    kernels: tuple[str, ...] = KERNELS
    is_ours: bool = False
    """It is aclang: it must build every kernel, and its profile must show work on the device."""
    may_use_host: bool = False
    """It decides for itself whether to use the device."""
    translation: tuple[str, ...] = ()
    """The flags with which the compiler first turns the source into another."""

    def commands(self, source: Path, program: Path, flags: Sequence[str] = ()) -> list[list[str]]:
        compiler = [word.replace("{kernel}", source.stem) for word in self.compiler]
        steps = []
        if self.translation:
            translated = program.with_suffix(".c")
            steps.append([compiler[0], *self.translation, *flags, str(source), f"-o{translated}"])
            source, flags = translated, (f"-I{SOURCES}",)
        return [
            *steps,
            [*compiler, *flags, str(source), "-o", str(program), *self.libraries, "-lm"],
        ]


def aclang(path: Path, name: str = "aclang") -> Toolchain:
    return Toolchain(
        name,
        (str(path), "-O3", *DIRECTIVES.get(name, ("-fopenmp-targets=spir64",))),
        environment=MANDATORY,
        is_ours=True,
        may_use_host=name == "auto",
        translation=TRANSLATIONS.get(name, ()),
    )


REFERENCE = Toolchain("gcc", GCC)
"""Every other build must reproduce this one's result."""

PEERS = (
    REFERENCE,
    Toolchain("clang", CLANG),
    Toolchain("gcc-threads", (*GCC, *THREADS)),
    Toolchain("clang-threads", (*CLANG, *THREADS)),
    Toolchain(
        "polly",
        (*CLANG, *POLLY),
        libraries=("-l:libgomp.so.1",),
        # It packs the operands of each product into 4 MiB of stack.
        launcher=("prlimit", f"--stack={64 * 2**20}:"),
    ),
    Toolchain(
        "llvm-offload",
        (*CLANG, "-fopenmp", f"-fopenmp-targets={platform.machine()}-pc-linux-gnu"),
        environment=MANDATORY,
    ),
    Toolchain(
        "openblas",
        (*GCC, "-DBLAS_KERNEL=blas_{kernel}"),
        libraries=("-lopenblas",),
        environment=machine.openblas_environment(),
        kernels=BLAS_KERNELS,
    ),
)

COMPILERS = ("gcc", "clang", "gcc-threads", "clang-threads", "polly")
"""The fastest of these on each kernel is the peer to beat."""
