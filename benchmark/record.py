#!/usr/bin/env python3
"""Times a CUDA program with and without `warplint record`. Needs a GPU.

record.py -- PROGRAM ARGS...
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

WARPLINT = os.environ.get("WARPLINT", str(Path(__file__).resolve().parent.parent / "build/bin/warplint"))


def best_seconds(command: list[str], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("program", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        launches = Path(folder) / "launches.jsonl"
        plain = best_seconds(options.program, options.runs)
        recorded = best_seconds([WARPLINT, "record", "-o", str(launches), "--", *options.program], options.runs)
        counts = [json.loads(line)["count"] for line in launches.read_text().splitlines()]
    print(f"{sum(counts)} launches in {len(counts)} entries: {plain:.2f} s alone, {recorded:.2f} s recorded")


if __name__ == "__main__":
    main()
