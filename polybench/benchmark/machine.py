"""What the benchmark needs to know about this computer."""

import os
import platform
from pathlib import Path

# OpenBLAS's kernels for x86, widest first, each with the CPU flags that it needs.
OPENBLAS_CORES = {
    "SkylakeX": {"avx512f", "avx512bw", "avx512dq", "avx512vl"},
    "Zen": {"avx2", "fma", "sse4a"},
    "Haswell": {"avx2", "fma"},
    "Sandybridge": {"avx"},
}


def cpu_field(name: str) -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        key, _, value = line.partition(":")
        if key.strip() == name:
            return value.strip()
    return ""


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def describe_cpu() -> str:
    name = cpu_field("model name") or platform.machine()
    if family := cpu_field("cpu family"):
        name += f" (family {family}, model {cpu_field('model')})"
    return f"{name}, {core_count()} cores"


def openblas_environment() -> dict[str, str]:
    """OpenBLAS goes by model number, and takes a CPU newer than itself for a very old one."""
    flags = set(cpu_field("flags").split())
    for core, needed in OPENBLAS_CORES.items():
        if needed <= flags:
            return {"OPENBLAS_CORETYPE": core}
    return {}
