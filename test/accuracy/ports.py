"""Ports the measured kernels to HIP and to OpenCL C line for line, and compares the findings with the originals'."""

import json
import re
import subprocess
import sys
from pathlib import Path


def findings(path, *options):
    done = subprocess.run(["warplint", *options, "--format", "json", path], capture_output=True, text=True, check=False)
    result = json.loads(done.stdout)
    assert not result["skipped"], done.stderr
    return {(f["line"], f["check"], f["severity"], f["cause"]) for f in result["findings"]}


def as_hip(text):
    text = re.sub(r"<cuda_fp16\.h>", "<hip/hip_fp16.h>", text).replace("<cooperative_groups", "<hip/hip_cooperative_groups")
    text = re.sub(r"\bcuda(?=[A-Z])", "hip", text)
    text = re.sub(r"(__shfl\w*)_sync\(\w+, ", r"\1(", text)
    return re.sub(r"(\w+)<<<([\w.]+), ([\w.]+)>>>\(", r"hipLaunchKernelGGL(\1, \2, \3, 0, 0, ", text)


def as_opencl(text):
    """Keeps the kernels. The block that each was measured with takes the place of its launch."""
    kernels, host = text.split("// Host-side scaffolding")
    # OpenCL C has no templates; the instance with the least argument is the slow one.
    template = r"template <int (\w+)>(?=\s+__global__ void (\w+))"
    kernels = re.sub(template, lambda m: f"#define {m[1]} " + min(re.findall(m[2] + r"<(\d+)>", host)), kernels)
    text = re.sub(r"#include.*|namespace cg.*|cg::grid_group.*", "", kernels)
    for variable, function in (
        ("threadIdx", "local_id"),
        ("blockIdx", "group_id"),
        ("blockDim", "local_size"),
        ("gridDim", "num_groups"),
    ):
        for axis, name in enumerate("xyz"):
            text = text.replace(f"{variable}.{name}", f"(uint)get_{function}({axis})")
    for pattern, spelling in OPENCL:
        text = re.sub(pattern, spelling, text)
    return text


OPENCL = [
    (r"__global__ void (\w+)", lambda m: f"__kernel __attribute__((reqd_work_group_size({BLOCKS[m[1]]}))) void {m[1]}"),
    (r"__device__|__forceinline__|__host__", ""),
    (r"extern __shared__ (\w+) (\w+)\[\]", r"__local \1 \2[1024]"),
    (r"__shared__", "__local"),
    (r"__constant__", "__constant"),
    (r"__syncthreads\(\)", "barrier(CLK_LOCAL_MEM_FENCE)"),
    (r"__syncwarp\(\)", "sub_group_barrier(CLK_LOCAL_MEM_FENCE)"),
    (r"__shfl(\w*)_sync\(\w+, ", r"sub_group_shuffle\1("),
    (r"warpSize", "get_sub_group_size()"),
    (r"\batomicAdd", "atomic_add"),
    (r"__ldg\(", "*("),
    (r"\bmake_(\w+)\(", r"(\1)("),
    (r"\b(sin|cos|exp|log|sqrt|rsqrt|fabs|fmin|fmax|fma|tanh|pow|floor)f\(", r"\1("),
    (r"__float2half2_rn", "(half2)"),
    (r"__(half2float|float2half)", "(float)"),
    (r"__hmul2", "fma"),
    (r"__half", "half"),
    (r"grid.thread_rank\(\)", "get_global_id(0)"),
    (r"grid.(size|num_threads)\(\)", "get_global_size(0)"),
]

folder, scratch = map(Path, sys.argv[1:])
rows = [line.split(",") for line in (folder / "truth.csv").read_text().splitlines()]
BLOCKS = {re.search(r"\w+", row[rows[0].index("kernel")])[0]: row[rows[0].index("block")].replace("x", ", ") for row in rows[1:]}
differences = 0
for source in sorted(folder.glob("*.cu")):
    # OpenCL's float3 is 16 bytes and its ports have no launches, which changes some notes and what is one.
    for suffix, port, options in ((".hip", as_hip, ["--notes"]), (".cl", as_opencl, [])):
        ported = (scratch / source.name).with_suffix(suffix)
        ported.write_text(port(source.read_text()))
        expected, found = findings(source, *options), findings(ported, *options)
        noted = {finding[:2] for finding in findings(ported, "--notes")} if suffix == ".cl" else set()
        if suffix == ".cl":
            # It takes a launch to tell how many blocks there are to start.
            expected = {finding for finding in expected if finding[3] != "short-blocks"}
        differences += len({finding for finding in expected - found if finding[:2] not in noted} | (found - expected))
        print(f"{ported.name}: {len(found & expected)} of {len(expected)}", *sorted(found ^ expected))
sys.exit(differences > 0)
