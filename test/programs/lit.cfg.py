"""Tests that compile and run small programs.

Parameters:
  build   the build folder (default: build/ in the checkout)
  llvm    the folder that holds FileCheck
  format  the kernel form that %on-device loads: source (default), spir or spirv
  sanitize, runtime  sanitizers for the programs, and the folder of a liboclrt that has them
  output  where results go (default: inside the build folder)
"""

import os
import platform
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params

programs = Path(__file__).resolve().parent
checkout = programs.parent.parent
support = programs.parent / "support"
build = Path(parameters.get("build", checkout / "build"))
kernel_format = parameters.get("format", "source")
output = Path(parameters.get("output", build / "test" / kernel_format))

config.name = f"aclang-{kernel_format}"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.available_features.add(platform.machine())
if len(os.sched_getaffinity(0)) > 1:
    config.available_features.add("several-cores")
if (build / "aarch64" / "lib" / "liboclrt.so").exists():
    config.available_features.add("aarch64-root")
if (build / "lib" / "liboclrt-cuda.a").exists() and shutil.which("nvcc"):
    config.available_features.add("nvcc")
config.test_source_root = str(programs)
config.test_exec_root = str(output)

tools = parameters.get("llvm", "/usr/lib/llvm-22/bin")
config.environment["PATH"] = os.pathsep.join([tools, os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = str(output / "cache")
for name in ("OCL_ICD_VENDORS", "ACLANG_DEVICE_CLASS"):
    if name in os.environ:
        config.environment[name] = os.environ[name]


def quote(*words):
    return shlex.join(str(word) for word in words)


sanitized = []
if "sanitize" in parameters:
    config.available_features.add("sanitized")
    # Sanitizers refuse Intel's driver for GPUs.
    config.environment.setdefault("OCL_ICD_VENDORS", "pocl.icd")
    sanitized = [f"-fsanitize={parameters['sanitize']}", f"--oclrt-path={parameters['runtime']}"]
    # The runtime is never torn down, PoCL's LLVM replaces signal stacks, and TSan cannot see how
    # the driver synchronizes. Archer tells it of libomp.
    config.environment["ASAN_OPTIONS"] = "detect_leaks=0:exitcode=99:use_sigaltstack=0"
    config.environment["TSAN_OPTIONS"] = (
        "ignore_noninstrumented_modules=1:halt_on_error=1:report_thread_leaks=0"
    )
    if parameters["sanitize"] == "thread":
        config.available_features.add("tsan")
        config.environment["OMP_TOOL_LIBRARIES"] = str(Path(tools).parent / "lib" / "libarcher.so")

offload = ["-fopenmp-targets=spir64", "-I", support]
stock_clang = [
    *("clang-22", "-O1", "-fopenmp", f"-fopenmp-targets={platform.machine()}-pc-linux-gnu"),
    f"-Wl,-rpath,{Path(tools).parent / 'lib'}",
]
mandatory = ["env", "OMP_TARGET_OFFLOAD=mandatory"]
counter = build / "test" / "libaccess-counter.so"
count_accesses = ["oclgrind", "--num-threads", "1", "--plugins", counter]
config.substitutions += [
    ("%advisor", quote(build / "bin" / "aclang-advisor", "-I", support)),
    ("%auto", quote("-fauto-offload=always", "-I", support)),
    ("%own-memory", "%lesser LESSER_DEVICE=no-svm"),
    ("%hmpp", quote("-fhmpp", "-I", support)),
    ("%mic", quote("-fmic-offload", "-I", support)),
    ("%stock-clang", quote(*stock_clang, "-I", build / "lib" / "include", "-I", support)),
    ("%stand-in", quote("bash", support / "stand-in", build)),
    ("%on-gpu", quote(sys.executable, support / "on_device.py", "native")),
    ("%aclangxx", quote(build / "bin" / "aclang++", *sanitized)),
    ("%aclang", quote(build / "bin" / "aclang", *sanitized)),
    ("%offload", quote(*offload)),
    ("%openacc", quote("-fopenacc", "-I", support)),
    ("%on-device", quote(sys.executable, support / "on_device.py", kernel_format)),
    ("%count-accesses", quote(*mandatory, "ACLANG_DEVICE=Oclgrind", *count_accesses)),
    ("%lesser", quote("env", f"OPENCL_LAYERS={build / 'test' / 'liblesser-device.so'}")),
    ("%stress", quote(programs.parent / "stress")),
    ("%python", quote(sys.executable)),
    ("%checkout", quote(checkout)),
    ("%build", quote(build)),
]
