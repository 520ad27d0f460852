#!/usr/bin/env python3
"""Times warplint beside Clang's own parse, in one run. docs/performance.md has the method.

speed.py [--sample N] [--peers | --whole | --programs | --nested | --editor | --shortcuts] FOLDER [-- compiler flags]
speed.py --scaling

FOLDER is copied first, with the checkout around it.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
WARPLINT = os.environ.get("WARPLINT", str(ROOT / "build/bin/warplint"))
TOOLKIT = os.environ.get("CUDA_HOME", "/usr/local/cuda")
DEVICE_PARSE = [
    "-x",
    "cuda",
    "--cuda-device-only",
    "--cuda-gpu-arch=sm_90",
    "-nocudalib",
    "-Wno-unknown-cuda-version",
    f"--cuda-path={TOOLKIT}",
    "-isystem",
    f"{TOOLKIT}/include/cccl",
    "-Xclang",
    "-target-sdk-version=12.9",
]


KERNEL_HEAD = re.compile(rb"__global__[^;{]*\{")
SHORTCUTS = ("results", "preamble", "leading-headers", "library-bodies", "lazy-instances", "pytorch-stand-in")


class Run(NamedTuple):
    seconds: float  # Of processor time, its workers' included.
    peak_megabytes: float
    model_seconds: float
    has_failed: bool


def run(command: Sequence[str | Path]) -> Run:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace")
    remarks = child.stderr.read() if child.stderr else ""
    _, status, usage = os.wait4(child.pid, 0)
    seconds = usage.ru_utime + usage.ru_stime
    child.returncode = 0
    model = re.search(r"the model took ([\d.]+) ms", remarks)
    return Run(seconds, usage.ru_maxrss / 1024, float(model[1]) / 1000 if model else 0, status != 0)


def empty_cache() -> None:
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)


def edit(source: Path) -> None:
    """Adds a statement to the file's first kernel."""
    guard = b"if (blockIdx.z == %d) return;" % (time.time_ns() % 10**9)
    source.write_bytes(KERNEL_HEAD.sub(lambda head: head[0] + guard, source.read_bytes(), count=1))


def files_with_kernels(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.rglob("*.cu")) if KERNEL_HEAD.search(file.read_bytes())]


def bare_parse(source: Path, flags: list[str]) -> list[str | Path]:
    return ["clang++-22", "-fsyntax-only", *DEVICE_PARSE, *flags, source]


def best(command: Sequence[str | Path], prepare: Callable[[], None] = lambda: None) -> Run:
    runs = []
    for _ in range(3):
        prepare()
        runs.append(run(command))
    return min(runs)


def time_peers(source: Path, flags: list[str]) -> dict[str, float]:
    tidy: list[str | Path] = ["clang-tidy-22", "--config={Checks: '-*,performance-*'}", source, "--", *DEVICE_PARSE, *flags]
    return {
        "clang-tidy": run(tidy).seconds,
        "nvcc": run(["nvcc", "-arch=sm_90", "-cubin", "-o", "out.cubin", *flags, source]).seconds,
    }


def time_file(source: Path, flags: list[str]) -> dict[str, float]:
    lint: list[str | Path] = [WARPLINT, "--verbose", source, "--", *flags]
    cold = best(lint, empty_cache)

    def lint_once_and_edit() -> None:
        empty_cache()
        run(lint)
        edit(source)

    return {
        "bare parse": best(bare_parse(source, flags)).seconds,
        "empty cache": cold.seconds,
        "the first edit": best(lint, lint_once_and_edit).seconds,
        "after an edit": best(lint, lambda: edit(source)).seconds,
        "nothing changed": best(lint).seconds,
        "the model": cold.model_seconds,
    }


def time_in_editor(source: Path, program: str) -> tuple[float, float]:
    """The median delay from an edit to its diagnostics, and the first edit's. Both servers are given the same working command."""
    sys.path.insert(0, str(ROOT / "test/Inputs"))
    editor = __import__("lsp").Editor(program, source)
    editor.open(text := source.read_text())
    # For its first seconds, clangd keeps a core busy with the standard library's index.
    time.sleep(3)
    delays = []
    for _ in range(7):
        time.sleep(0.3)
        start = time.perf_counter()
        editor.change({"text": f"{text}\nint edit{time.time_ns()};"})
        delays.append(time.perf_counter() - start)
    editor.quit()
    return statistics.median(delays), delays[0]


def spread(files: list[Path], sample: int) -> list[Path]:
    return files[:: max(len(files) // sample, 1)]


def time_editing(folder: Path, flags: list[str], sample: int) -> None:
    """Plain clangd skips the kernels in a file's headers, so files with none of their own are timed apart."""
    Path("compile_flags.txt").write_text("\n".join([*DEVICE_PARSE, *flags]))
    sources = sorted(folder.rglob("*.cu"))
    definers = [file for file in sources + sorted(folder.rglob("*.cuh")) if "__global__" in file.read_text()]
    for name, files in (("with kernels", definers), ("without", [file for file in sources if file not in definers])):
        chosen = spread(files, sample)
        delays = [(time_in_editor(file, "clangd-22"), time_in_editor(file, WARPLINT + "-clangd")) for file in chosen]
        for index, edits in enumerate(("median edit", "first edit") if delays else ()):
            pairs = [(plain[index], ours[index]) for plain, ours in delays]
            plain_mean, our_mean = (statistics.mean(column) for column in zip(*pairs, strict=True))
            ratios = [ours / plain for plain, ours in pairs]
            print(
                f"editor, {len(chosen)} of {len(files)} files {name}, {edits}: clangd {plain_mean:.3f} s, "
                f"warplint-clangd {our_mean:.3f} s, ratio {our_mean / plain_mean:.2f}, the worst file's {max(ratios):.2f}, "
                f"{sum(ratio > 1.5 for ratio in ratios)} over 1.5"
            )


def time_project(folder: Path, flags: list[str], sample: int, peers: bool) -> None:
    sources = files_with_kernels(folder)
    chosen = spread(sources, sample)
    times = [time_file(source, flags) | (time_peers(source, flags) if peers else {}) for source in chosen]
    bare = statistics.mean(entry["bare parse"] for entry in times)
    print(f"{len(chosen)} of {len(sources)} with kernels: mean seconds, ratio to the bare parse, and the worst ratio")
    for name in times[0]:
        mean = statistics.mean(entry[name] for entry in times)
        print(f"{name:16} {mean:7.3f} {mean / bare:7.3f} {max(entry[name] / entry['bare parse'] for entry in times):7.3f}")


def time_whole(folder: Path, flags: list[str]) -> None:
    """warplint gets no flags, as from a new user. A bare parse that stops at an error is short, which counts against warplint."""
    empty_cache()
    # Like the parses, it runs alone: two threads of one core slow each other down.
    cold = run([WARPLINT, "--verbose", "-j1", folder])
    unchanged = best([WARPLINT, folder]).seconds
    parses = [run(bare_parse(source, flags)) for source in folder.rglob("*.cu")]
    bare = sum(parse.seconds for parse in parses)
    print(f"{len(parses)} bare parses: {bare:.1f} s; {sum(parse.has_failed for parse in parses)} had an error")
    for name, seconds in (("empty cache", cold.seconds), ("the model", cold.model_seconds), ("nothing changed", unchanged)):
        print(f"{name:16} {seconds:7.2f} {seconds / bare:7.4f}")
    print(f"the largest worker: {cold.peak_megabytes:.0f} MB")


def time_programs(folder: Path, flags: list[str]) -> None:
    """Each subfolder is a program. One that has a `launches.jsonl` is timed under that too."""
    ratios: list[tuple[float, str]] = []
    for program in sorted(folder.iterdir()):
        bare = sum(run(bare_parse(source, flags)).seconds for source in program.glob("*.cu"))
        if not bare:
            continue
        launches = program / "launches.jsonl"
        for options in ([], ["--launches", str(launches)]) if launches.exists() else ([],):
            empty_cache()
            seconds = run([WARPLINT, "-j1", *options, program]).seconds
            ratios.append((seconds / bare, f"{program.name}{', under its launches' if options else ''}: {seconds:.1f} s"))
    print(f"{len(ratios)} runs from an empty cache: the median ratio is {statistics.median(ratio for ratio, _ in ratios):.2f}")
    for ratio, name in sorted(ratios, reverse=True)[:10]:
        print(f"{ratio:7.2f} {name}")


def time_nesting(program: Path) -> None:
    """The program inside its checkout, and then as a checkout of its own."""
    copy = shutil.copytree(program, Path("../alone", program.name))
    (copy / ".git").mkdir()
    times: dict[Path, list[float]] = {program: [], copy: []}
    # In turns, since a shared machine's speed drifts by more than the two differ.
    for folder in [program, copy] * 9:
        empty_cache()
        times[folder].append(run([WARPLINT, folder]).seconds)
    inside, alone = map(statistics.median, times.values())
    print(f"inside {inside:.2f} s, alone {alone:.2f} s, ratio {inside / alone:.2f}")


def time_shortcuts(folder: Path, flags: list[str], sample: int) -> None:
    """Each is switched off alone. A file is edited twice, since its first edit may precompile its headers."""
    chosen = spread(files_with_kernels(folder), sample)
    # A machine's first run is slower.
    run([WARPLINT, folder, "--", *flags])
    print("without            empty cache, s   unchanged, s   first edit, ms   second edit, ms")
    for shortcut in ("", *SHORTCUTS):
        lint = [WARPLINT, *([f"--without={shortcut}"] if shortcut else [])]
        empty_cache()
        cold, again = (run([*lint, folder, "--", *flags]).seconds for _ in range(2))
        edits = [0.0, 0.0]
        for source in chosen:
            for index in range(2):
                edit(source)
                edits[index] += 1000 * run([*lint, source, "--", *flags]).seconds / len(chosen)
        print(f"{shortcut:18} {cold:14.1f} {again:14.2f} {edits[0]:16.0f} {edits[1]:17.0f}", flush=True)


def write_program(folder: Path, files: int, kernels: int, depth: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    text = "__device__ float f0(float *x, int i) { return x[i * 64]; }\n"
    text += "".join(f"__device__ float f{d + 1}(float *x, int i) {{ return f{d}(x, i + 1) + x[i]; }}\n" for d in range(depth))
    text += "".join(
        f"static __global__ void k{k}(float *x, int n) {{ for (int i = threadIdx.x; i < n; i += 256) x[i] = f{depth}(x, i); }}\n"
        for k in range(kernels)
    )
    for index in range(files):
        (folder / f"{index}.cu").write_text(text)


def time_scaling() -> None:
    for files, kernels, depth in ((4, 40, 6), (40, 40, 6), (4, 400, 6), (4, 40, 60)):
        write_program(Path("scaled"), files, kernels, depth)
        result = best([WARPLINT, "--no-cache", "--verbose", "-j1", "scaled"])
        print(
            f"{files} files, {kernels} kernels each, calls {depth} deep: {result.seconds:.2f} s, "
            f"the model {result.model_seconds:.2f} s, peak {result.peak_megabytes:.0f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / "test/accuracy/basics")
    parser.add_argument("flags", nargs="*", help="with paths relative to the working directory")
    parser.add_argument("--sample", type=int, default=12, help="about how many files to time one by one")
    parser.add_argument("--peers", action="store_true", help="time clang-tidy and nvcc too")
    parser.add_argument("--whole", action="store_true", help="time the whole folder instead")
    parser.add_argument("--programs", action="store_true", help="time each subfolder as a program instead")
    parser.add_argument("--nested", action="store_true", help="time the folder inside its checkout and alone instead")
    parser.add_argument("--editor", action="store_true", help="time the editor instead")
    parser.add_argument("--shortcuts", action="store_true", help="time what each shortcut saves instead")
    parser.add_argument("--scaling", action="store_true")
    options = parser.parse_args()
    folder = options.folder.resolve()
    checkout = Path.cwd() if folder.is_relative_to(Path.cwd()) and Path.cwd() != ROOT else folder
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(
            checkout,
            Path(scratch, "project"),
            symlinks=True,
            copy_function=shutil.copyfile,
            ignore=shutil.ignore_patterns(".git"),
        )
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        os.chdir(copy)
        (copy / ".git").mkdir()
        inner = folder.relative_to(checkout)
        if options.scaling:
            time_scaling()
        elif options.whole:
            time_whole(inner, options.flags)
        elif options.programs:
            time_programs(inner, options.flags)
        elif options.nested:
            time_nesting(inner)
        elif options.shortcuts:
            time_shortcuts(inner, options.flags, options.sample)
        elif options.editor:
            time_editing(inner, options.flags, options.sample)
        else:
            time_project(inner, options.flags, options.sample, options.peers)


if __name__ == "__main__":
    main()
