#!/usr/bin/env python3
"""Times each host function of the given cases that takes only pointers, and prints CSV. Needs nvcc and a GPU.

cases.py test/accuracy/cases/energy_single_atomic.cu
"""

import argparse
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HARNESS = Path(__file__).resolve().with_name("cases.cuh")
ENTRY = re.compile(r"^(?:void|float) (\w+)\((?:(?:const )?\w+ \*\w+(?:, )?)+\) \{", re.MULTILINE)


def build(case: Path, folder: Path) -> Path:
    calls = "".join(f'  timeCase("{case.stem}", "{name}", {name});\n' for name in ENTRY.findall(case.read_text()))
    source = folder / case.name
    source.write_text(f"{case.read_text()}\n{HARNESS.read_text()}\nint main() {{\n{calls}}}\n")
    program = source.with_suffix("")
    # A case may declare a function that it never defines, for a variant that cannot be timed.
    lenient = ["-Xlinker", "--unresolved-symbols=ignore-all"]
    subprocess.run(["nvcc", "-O3", "-w", "-arch=native", source, "-o", program, *lenient], check=True)
    return program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    cases = parser.parse_args().cases
    print("case,function,microseconds", flush=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        for program in list(pool.map(lambda case: build(case, Path(folder)), cases)):
            subprocess.run([program], check=False)


if __name__ == "__main__":
    main()
