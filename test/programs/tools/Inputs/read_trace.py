"""Prints a trace's spans, and checks that kernels follow each other in their queues."""

import json
import sys
from pathlib import Path

ends = {}
for event in json.loads(Path(sys.argv[1]).read_text())["traceEvents"]:
    if event["ph"] != "X":
        continue
    assert event["dur"] >= 0
    if event["cat"] == "kernel":
        assert event["ts"] >= ends.get(event["tid"], 0) - 1e-3
        ends[event["tid"]] = event["ts"] + event["dur"]
    details = event["args"]
    print(event["cat"], event["name"], Path(details.get("line", "")).name, details.get("bytes", ""))
