"""failing_calls.py BUILD PROGRAM

Runs a program once for each OpenCL call that it makes, with that call failing. The program checks
its own result and then prints "right". Each run must get that far, or end with a clear error.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor


def run(build, program, number):
    layers = [os.environ.get("OPENCL_LAYERS"), f"{build}/test/libfailing-calls.so"]
    environment = {"OPENCL_LAYERS": ":".join(filter(None, layers)), "FAILING_CALL": str(number)}
    return subprocess.run(
        [program], env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


def outcome_of(result):
    if result.returncode == 0 and result.stdout == "right\n":
        return "right"
    if result.returncode == 1 and re.search(r"^\S+: error: ", result.stderr, re.MULTILINE):
        return "error"
    sys.exit(f"status {result.returncode}:\n{result.stdout}{result.stderr}")


def main():
    build, program = sys.argv[1:]
    calls = 0
    # The second run has the kernels in its cache, as the rest will.
    for _ in range(2):
        result = run(build, program, 0)
        assert outcome_of(result) == "right", result.stderr
        calls = result.stderr.count("calling ")
    assert calls > 50, "the layer was not loaded"
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda number: run(build, program, number), range(1, calls + 1))
        counts = Counter(map(outcome_of, results))
    print(f"{calls} calls: {counts['right']} right results, {counts['error']} errors")


if __name__ == "__main__":
    main()
