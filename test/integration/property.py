"""Generates kernels, applies every fix that is offered, and runs both versions on the CPU. property.py SCRATCH SEED COUNT"""

import array
import math
import random
import re
import subprocess
import sys
from pathlib import Path

HEADER = Path(__file__).resolve().parent.parent / "Inputs/cpu.h"
OUTPUTS = 1 << 17
MAIN = """
#include <cstdlib>
int main() {
  std::vector<float> in(1 << 20), out(%d);
  std::vector<int> starts(1 << 12);
  for (size_t i = 0; i < in.size(); ++i) in[i] = 0.25f + (i * 7919 %% 1009) / 1009.f;
  for (size_t i = 1; i < starts.size(); ++i) starts[i] = starts[i - 1] + i * 31 %% 83;
  for (auto run : {%s}) {
    std::fill(out.begin(), out.end(), 1.f);
    run(out.data(), in.data(), starts.data(), 301, 203);
    std::fwrite(out.data(), sizeof(float), out.size(), stdout);
  }
}
"""


def rows(rng):
    """A thread for each row. Some bodies are sums, and some only look like them."""
    ragged = rng.random() < 0.2
    start, end = ("starts[row]", "starts[row + 1]") if ragged else (rng.choice(["0", "0", "1"]), "width")
    x = "in[j]" if ragged else "in[row * width + j]"
    body = rng.choice([
        f"acc += {x};", f"acc = acc + {x} * {x};", f"acc = fmaxf(acc, {x});", f"acc -= {x};", f"if ({x} > 1) acc += {x};",
        f"acc += {x}; count++;", f"acc = 0.5f * acc + {x};", f"acc += {x} * last; last = {x};",
        f"acc += {x}; if (acc > 20) break;",
        f"acc += {x}; out[row * width + j % width] = acc;", f"out[row] += {x};", f"if ({x} > acc) {{ acc = {x}; count = j; }}",
        f"acc += {x}; last = {x};", f"acc += {x} * count; count++;",
        f"if ({x} > acc) acc = {x};", f"if (acc > {x}) {{ acc = {x}; }}",
        f"acc = acc < {x} ? acc : {x};", f"acc = {x} >= acc ? {x} : acc;", f"if ({x} > acc) acc = 0.9f * {x};",
        f"out[row] = out[row] + {x} - 0.1f;", f"out[row] = out[row] + {x} * out[row] / 512;", f"out[row] = {x} - out[row];",
    ])  # fmt: skip
    step = rng.choice(["++j", "j++", "j += 2"])
    after = rng.choice([
        "out[row] = acc + count;", "out[row] += acc;", "atomicAdd(out, acc);", "out[row] = acc + last;",
        "if (acc > 3) out[row] = acc; else out[row] = -1;", "out[row] = acc + threadIdx.x;",
        "out[row] += acc;\n  if (out[row] > 40 || acc < 1) out[row] = -1;",
        "for (int k = 0; k < width; ++k) out[row * width + k] = in[row * width + k] / acc;",
    ])  # fmt: skip
    block = rng.choice([32, 64, 128])
    size = rng.choice(["blockDim.x", str(block)])
    kernel = f"""
  int row = blockIdx.x * {size} + threadIdx.x;
  if (row >= height) return;
  float acc = {rng.choice(["0", "0.f", "2", "in[row]"])}, last = 0;
  int count = 0;
  for (int j = {start}; j < {end}; {step}) {{
    {body}
  }}
  {after}"""
    return kernel, f"(height + {block - 1}) / {block}, {block}"


def tiles(rng):
    index = rng.choice(["tile[threadIdx.x][threadIdx.y]", "tile[threadIdx.x][31 - threadIdx.y]",
                        "(&tile[0][0])[threadIdx.x * 32 + threadIdx.y]"])
    kernel = f"""
  __shared__ float tile[32][32];
  const int at = (blockIdx.x * 32 + threadIdx.y) * 32 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = in[at];
  __syncthreads();
  out[at] = {index};"""
    return kernel, "height / 64, dim3(32, 32)"


def strides(rng):
    end = rng.choice(["", "atomicAdd(out, sum);", "if (threadIdx.x == 0) out[blockIdx.x] = sum;"])
    kernel = f"""
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < height * width; i += gridDim.x * blockDim.x)
    {"sum += in[i];" if end else "out[i] = 2 * in[i];"}
  {end}"""
    return kernel, "2, 64"


def filters(rng):
    kernel = f"""
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < width; ++k)
    out[i] += in[i + k] * {rng.choice(["in[k]", "0.5f"])};"""
    return kernel, "height / 100, 128"


def sums(rng):
    """One thread keeps a total in memory. Some read it as it grows."""
    body = rng.choice([
        "out[0] += out[j];", "out[0] += out[j] * in[j];", "out[2] += out[j] / 4096;", "out[0] += out[j - 1] / 4096;",
    ])  # fmt: skip
    return f"\n  for (int j = 1; j < 40 * width; ++j) {body}", "1, 1"


def totals(rng):
    """Every thread adds to one place. Some do not come to the end, or add elsewhere."""
    body = rng.choice([
        "atomicAdd(out, in[i]);", "if (in[i] > 1) atomicAdd(out, in[i]);", "if (in[i] > 1) return;\n  atomicAdd(out, in[i]);",
        "if (i >= 40 * height) {\n    return;\n  }\n  atomicAdd(out, in[i]);\n  out[1 + i] = 2;",
        "for (int k = 0; k < 3; ++k) {\n    atomicAdd(out + k, in[i]);\n  }",
        "for (int k = 0; k < 3; ++k) atomicAdd(out, in[i + k]);", "for (int k = 0; k < 3; ++k) atomicAdd(out + k, in[i]);",
    ])  # fmt: skip
    return f"\n  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n  {body}", f"height, {rng.choice([48, 64, 128])}"


def columns(rng):
    """Few threads, each with a long loop down a column."""
    x = "in[r * 128 + c]"
    body = rng.choice([
        f"2 * {x}", f"2 * {x}", f"{x} + out[(r + 1) * 128 + c]", f"{x} + gridDim.y", f"{x} + out[(r + 12) * 128 + c]",
    ])  # fmt: skip
    rest = rng.choice([
        "", "for (int r = 0; r < 3; ++r) out[(height + 12 + r) * 128 + c] += 2;",
        "for (int r = 3; r < height; ++r) out[r * 128 + c] *= 2;", "out[c] += 1;",
    ])  # fmt: skip
    kernel = f"""
  const int c = blockIdx.x * blockDim.x + threadIdx.x;
  for (int r = 0; r < height; ++r)
    out[r * 128 + c] = {body};
  {rest}"""
    return kernel, "2, 64"


def firsts(rng):
    """One thread of each block works on a row. Some use what only it has, or read back what it stored."""
    x = "in[blockIdx.x * 4096 + j]"
    body = rng.choice([
        f"sum += {x};", f"sum = fmaxf(sum, {x});", f"sum += {x} * own;", f"sum = 0.5f * sum + {x};", f"total += {x};",
    ])  # fmt: skip
    after = rng.choice(["total += sum;", "total += sum + t;", "total += sum;\n    own = total;"])
    kernel = f"""
  __shared__ float total;
  const int t = threadIdx.x;
  float own = in[t];
  if (t == 0) total = 0;
  __syncthreads();
  if (t == 0) {{
    float sum = {rng.choice(["0", "1"])};
    for (int j = 0; j < 20 * width; ++j) {body}
    {after}
  }}
  __syncthreads();
  out[blockIdx.x * 256 + t] = total + own;"""
    return kernel, "200, 256"


def flips(rng):
    """A transposition in blocks that are not square."""
    kernel = f"""
  const int c = blockIdx.x * {rng.choice(["32", "blockDim.x"])} + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;
  if (r < height && c < width) out[c * height + r] = in[r * width + c]{rng.choice(["", " + threadIdx.x"])};"""
    return kernel, "dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)"


def flats(rng):
    """A flat shared array, read at a stride. Some also reach it through a pointer."""
    read = rng.choice(["flat[t % 32 * 32 + t / 32]", "flat[t * 16 % 1024] + flat[t * 32 % 1024]", "(flat + t / 32)[t % 32 * 32]"])
    kernel = f"""
  __shared__ float flat[1024];
  const int t = threadIdx.x;
  flat[t] = in[blockIdx.x * 1024 + t];
  __syncthreads();
  out[blockIdx.x * 1024 + t] = {read};"""
    return kernel, "height / 64, 1024"


def items(rng):
    """A thread for each item, in tiny blocks."""
    guard = rng.choice(["if (i >= height) return;\n  ", "if (i < height) "])
    body = rng.choice(["2 * in[i]", "in[i] + i", "in[i] + threadIdx.x", "in[i] + gridDim.x"])
    kernel = f"\n  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n  {guard}out[i] = {body};"
    return kernel, rng.choice(["height, 1", "(height + 3) / 4, 4"])


def program(rng, count):
    kinds = [rows] * 7 + [tiles, strides, filters, sums, totals, totals, columns, columns, firsts, firsts, flips, flats, items]
    text = ""
    for number in range(count):
        kernel, launch = rng.choice(kinds)(rng)
        parameters = "(float *out, const float *in, const int *starts, int height, int width)"
        text += f"__global__ void kernel{number}{parameters} {{{kernel}\n}}\n"
        text += f"void run{number}{parameters} {{\n  kernel{number}<<<{launch}>>>(out, in, starts, height, width);\n}}\n"
    return text


def outputs(source, count):
    text = re.sub(r"(\w+)<<<([^;]*)>>>(\([^;]*\));", r"cpu::launch(\2, [=] { \1\3; });", source.read_text())
    native = source.with_suffix(".cpp")
    native.write_text(text + MAIN % (OUTPUTS, ", ".join(f"run{number}" for number in range(count))))
    subprocess.run(["c++", "-std=c++20", "-O1", "-include", HEADER, native, "-o", native.with_suffix("")], check=True)
    numbers = array.array("f", subprocess.run([native.with_suffix("")], capture_output=True, check=True).stdout)
    return [numbers[number * OUTPUTS : (number + 1) * OUTPUTS] for number in range(count)]


def fix(source):
    done = subprocess.run(["warplint", "--fix", "--unsafe-fixes", source], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return source.read_text()


scratch = Path(sys.argv[1])
seed, count = map(int, sys.argv[2:])
scratch.mkdir(parents=True, exist_ok=True)
source = scratch / "generated.cu"
original = program(random.Random(seed), count)
source.write_text(original)
expected = outputs(source, count)
fixed = fix(source)
assert fix(source) == fixed, "fixing twice changed more"
parts = list(zip(original.split("__global__")[1:], fixed.split("__global__")[1:]))
for (before, after), wanted, found in zip(parts, expected, outputs(source, count)):
    assert wanted == found or all(math.isclose(a, b, rel_tol=1e-3) for a, b in zip(wanted, found)), f"{before}\nbecame\n{after}"
changed = sum(before != after for before, after in parts)
print(f"{changed} of {count} kernels were fixed, and all kept their results")
assert count // 6 <= changed < count
