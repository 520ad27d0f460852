"""Makes small changes to correct kernels, finds on the CPU those that change results, and requires that `warplint
compare` passes none of them. mutants.py SCRATCH SEED COUNT"""

import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

INPUTS = Path(__file__).resolve().parent.parent / "Inputs"
ENTRY = "void entry(float *out, int *counts, const float *in, const int *keys, int rows, int n, float scale)"
LAUNCH = r"launch([&] { \1(\3); }, \2);"
SWAPS = [
    ["<", "<=", ">", "!="], [">", ">=", "<"], [">=", ">", "=="], ["<=", "<"], ["==", "!=", ">=", "<="], ["!=", "==", ">"],
    ["+", "-", "*"], ["-", "+"], ["*", "+", "/"], ["/", "*", "%"], ["%", "/"], ["&", "|"], ["&&", "||"], ["||", "&&"],
    ["+=", "=", "-="], ["=", "+="], ["*=", "+="], [">>", "<<"],
]  # fmt: skip
NAMES = [
    ["rows", "n"], ["threadIdx", "blockIdx"], ["blockDim", "gridDim"], ["x", "y"], ["z", "w"], ["min", "max"],
    ["fminf", "fmaxf"], ["atomicAdd", "atomicMax", "atomicExch"], ["break", "continue"], ["fabsf", ""], ["rsqrtf", "sqrtf"],
    ["__shfl_down_sync", "__shfl_xor_sync", "__shfl_up_sync", "__shfl_sync"], ["__syncthreads", "__syncwarp"], ["in", "out"],
]  # fmt: skip


def changes(text):
    """Each is a span of the text, and what takes its place."""
    def replace(pattern, others):
        return [(*found.span(), other) for found in re.finditer(pattern, text) for other in others(found.group())]

    def near(number):
        value = float(number[:-1])
        return [f"{other}f" for other in (value + 1, value * 2 or 0.25, value * 1.125 or -1.0)]

    found = replace(r"(?<![\w.])\d+(?![\w.])", lambda whole: map(str, [int(whole) + 1, int(whole) - 1, 2 * int(whole)]))
    found += replace(r"(?<![\w.])\d+(\.\d*|e\d+)f", near)
    for operator, *others in SWAPS:
        found += replace(f"(?<= ){re.escape(operator)}(?= )", lambda _, others=others: others)
    for names in NAMES:
        found += replace(rf"\b({'|'.join(filter(None, names))})\b", lambda _, names=names: names)
    found += replace(r"\b(i|k|t|j|row|col|lane|n|rows|step)\b", lambda name: [f"({name} + 1)", f"({name} - 1)"])
    # A statement, or its guard, is left out.
    found += replace(r"(?m)(?<=  )(?!const|float|int|for|__shared__)\S[^{}\n]*;$", lambda _: [";"])
    found += replace(r"if \([^()]*\) ", lambda _: [""])
    return sorted({change for change in found if text[change[0]:change[1]] != change[2]})


def changing(scratch, texts):
    """The indices of the texts whose results are not those of the first. Those that do not compile are left out."""
    launch = re.compile(r"(\w+)<<<(.*)>>>\((.*?)\);")
    kept = list(range(len(texts)))
    while True:
        parts = [f'#line 1 "mutant{index}"\nnamespace m{index} {{\n{launch.sub(LAUNCH, texts[index])}\n}}' for index in kept]
        entries = ", ".join(f"m{index}::entry" for index in kept)
        source = scratch / "all.cpp"
        source.write_text("\n".join([*parts, f"const Entry entries[] = {{{entries}}};\nconst int entryCount = {len(kept)};"]))
        built = subprocess.run(["c++", "-std=c++17", "-w", "-include", INPUTS / "mutants.h", source, "-o", scratch / "all"],
                               capture_output=True, text=True, check=False)
        if built.returncode == 0:
            found = subprocess.run([scratch / "all"], capture_output=True, text=True, check=True)
            return [kept[int(number)] for number in found.stdout.split()]
        broken = set(map(int, re.findall(r"(?m)^mutant(\d+):\d+:\d+: (?:error| +required from)", built.stderr)))
        assert broken and 0 not in broken, built.stderr
        kept = [index for index in kept if index not in broken]


def main():
    scratch, rng, count = Path(sys.argv[1]), random.Random(int(sys.argv[2])), int(sys.argv[3])
    shutil.rmtree(scratch, ignore_errors=True)
    for folder in (".git", "old", "new"):
        (scratch / folder).mkdir(parents=True)
    parts = re.split(r"//--- (\w+)\n", (INPUTS / "originals.cu").read_text())[1:]
    originals = dict(zip(parts[::2], parts[1::2], strict=True))
    every = [(name, change) for name, text in originals.items() for change in changes(text)]
    chosen, made = rng.sample(every, min(count, len(every))), {}
    for name, text in originals.items():
        own = [change for owner, change in chosen if owner == name]
        mutants = [text[:start] + other + text[end:] for start, end, other in own]
        texts = [each.replace("ENTRY", ENTRY) for each in [text, *mutants]]
        for index in changing(scratch, texts) if own else []:
            start, end, other = own[index - 1]
            made[f"new/{name}{index}.cu"] = f"line {text.count(chr(10), 0, start) + 1}: `{text[start:end]}` to `{other}`"
            (scratch / f"old/{name}{index}.cu").write_text(texts[0])
            (scratch / f"new/{name}{index}.cu").write_text(texts[index])
    done = subprocess.run(["warplint", "compare", "-j1", "--format=json", "old", "new"], cwd=scratch, stdout=subprocess.PIPE)
    (scratch / "answers.json").write_bytes(done.stdout)
    comparisons = json.loads(done.stdout)["comparisons"]
    answers = {each["place"]["file"]: each["results"] for each in comparisons if each["entry"] == "entry"}
    passed = [f"passed: {file}, {change}" for file, change in made.items() if answers.get(file) not in ("different", "unknown")]
    counts = Counter(answers.values())
    print(f"{len(made)} of {len(chosen)} mutants change results:", dict(counts), *passed, sep="\n")
    assert not passed and counts["different"] >= 0.85 * len(made) >= 0.25 * len(chosen)


main()
