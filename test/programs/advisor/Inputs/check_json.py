"""Checks the advisor's JSON on the standard input."""

import json
import sys

loops = json.load(sys.stdin)["loops"]
assert loops
for loop in loops:
    assert loop["file"] and loop["line"] > 0 and loop["host_seconds"] > 0
    times = [variant["predicted_seconds"] for variant in loop["variants"]]
    assert times == sorted(times) and times[0] > 0
    assert sum(variant["chosen"] for variant in loop["variants"]) == 1
    for variant in loop["variants"]:
        assert variant["directives"].startswith("#pragma omp target")
        if "--measured" in sys.argv:
            assert variant["measured_seconds"] > 0 and "fault" not in variant
