"""Holds the time model to an H100's times. times.py LEAST_WITHIN_2 LEAST_WITHIN_1.3 FOLDER...

Each folder's launches.jsonl has the first launch of each kernel as `warplint record` wrote it, and the file that it is of.
warplint is given the launches without their times.
"""

import json
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

# Below this, launching is most of the time.
SHORTEST = 10


def estimates(source, launches):
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as given:
        given.writelines(json.dumps({k: v for k, v in launch.items() if k != "microseconds"}) + "\n" for launch in launches)
        given.flush()
        report = subprocess.check_output(["warplint", "report", "--format", "json", "--launches", given.name, source])
    return {row.get("symbol"): row["estimated"]["microseconds"] for row in json.loads(report)["rows"]}


factors = []
for folder in map(Path, sys.argv[3:]):
    everything = map(json.loads, (folder / "launches.jsonl").read_text().splitlines())
    for file, group in groupby(everything, lambda launch: launch["file"]):
        launches = [launch for launch in group if launch["microseconds"] >= SHORTEST]
        estimated = estimates(folder / file, launches)
        for launch in launches:
            ratio = estimated[launch["kernel"]] / launch["microseconds"]
            factors.append(max(ratio, 1 / ratio))
            print(f"{ratio:6.2f} of {launch['microseconds']:8.1f} µs: {file} {launch['kernel']}")
counts = [sum(factor <= most for factor in factors) for most in (2, 1.3)]
print(f"of {len(factors)} kernels, {counts[0]} are within 2 times and {counts[1]} within 1.3 times")
assert all(count >= int(least) for count, least in zip(counts, sys.argv[1:3]))
