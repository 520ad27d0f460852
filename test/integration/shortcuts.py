"""Edits a project at random. Each version must give the same output with every shortcut, and without some.

shortcuts.py SEED COUNT
"""

import os
import random
import subprocess
import sys
from pathlib import Path

SHORTCUTS = ["results", "preamble", "leading-headers", "library-bodies", "lazy-instances", "pytorch-stand-in"]

# Each part of the project has several forms. Most make a later name, macro or header bear on an earlier one.
PARTS = {
    "lines": ["", "\n\n\n", "// A comment.\n"],
    "ahead": ["", "#define NDEBUG", "#define STEP 40", "static int data = 3;\nusing namespace std;\nint early = data;"],
    "includes": [
        "#include <vector>",
        "#include <algorithm>\n#include <cassert>",
        '#include "absent.h"\nstd::pair<int, int> *lost;\n#include <map>',
    ],
    "real": ["float", "double"],
    "pad": ["0", "1"],
    "place": ["i", "i * 32", "i * STEP", "i * (__LINE__ % 2 + 16)"],
    "library": ["x[i]", "x[i * 33]"],
    "later": ["", "__device__ inline int place(int i) { return i; }", "using namespace std;", "void halfTyped() { if ("],
    "block": ["256", "16", "std::min(n, 128)"],
    "guard": ["#pragma once", "#pragma once\n#define STEP 3", ""],
    "back": ["", '#include "kernels.cuh"', "#ifndef STEP\n#define STEP 33\n#endif"],
    "instances": ["2", "3", "40"],
}

FILLER = "".join(f"__device__ inline int filler{n}() {{ return {n}; }}\n" for n in range(900))
FILES = {
    "filler.h": f"#pragma once\n{FILLER}@back\n",
    "system/grid.h": "#pragma once\n__device__ inline real &at(real *x, int i) { return @library; }\n",
    "wrapper.h": '@guard\n#include "kernels.cuh"\n',
    "kernels.cuh": """#pragma once
#include "filler.h"
@includes
#ifndef STEP
#define STEP 1
#endif
typedef @real real;
#include <grid.h>
__device__ inline size_t place(size_t i) { return @place; }
template <int N, typename T> __global__ void scale(T *x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[place(i)] *= N;
}
""",
    "a.cu": """@lines#include "wrapper.h"
__global__ void transpose(float *out) {
  __shared__ float tile[32][32 + @pad];
  tile[threadIdx.y][threadIdx.x] = out[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run(float *x, int n) {
  transpose<<<4096, dim3(32, 32)>>>(x);
  scale<1><<<4096, @block>>>(x);
  scale<@instances><<<4096, 256>>>(x);
}
@later
""",
    "b.cu": """#include <cstdlib>
@ahead
#include "kernels.cuh"
#include <array>
__global__ void fill(real *x) { at(x, place(size_t(blockIdx.x) * blockDim.x + threadIdx.x)) = 1; }
void start(real *x) { fill<<<4096, 256>>>(x); }
""",
}


def write(choices):
    for name, text in FILES.items():
        for part, form in choices.items():
            text = text.replace("@" + part, form)
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def lint(*options):
    command = ["warplint", "--notes", "--format", "json", *options, "a.cu", "b.cu", "--", "-isystem", "system"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


seed, count = map(int, sys.argv[1:])
rng = random.Random(seed)
os.environ["XDG_CACHE_HOME"] = str(Path(".cache").resolve())
choices = {part: forms[0] for part, forms in PARTS.items()}
outputs = set()
for step in range(count):
    for part in rng.sample(sorted(PARTS), 2):
        choices[part] = rng.choice(PARTS[part])
    write(choices)
    quick = lint()
    for without in (SHORTCUTS, ["results", SHORTCUTS[step % len(SHORTCUTS)]]):
        assert lint("-j1", "--without=" + ",".join(without)) == quick, f"step {step}, without {without}: {choices}"
    outputs.add(quick)
assert len(outputs) > count // 2, "the edits hardly bear on the output"
