"""Turns nvcc's preprocessed empty file into a source that names each of its public device functions."""

import re
import sys

INTERNAL = r"cuda|_impl$|Atomic|^__nvvm|^__nv_memcpy|^__pm\d|^__pow_helper|^__cmath|^_U$"
# Removed from the architectures that warplint knows, or undocumented.
RETIRED = r"^(_*(any|all|ballot|shfl(_up|_down|_xor)?)|dadd|dmul|dsub|(double|float|u?int|u?ll)2\w+)$"

text = re.sub(r"^#.*", "", sys.stdin.read(), flags=re.MULTILINE)
heads = re.findall(r"__attribute__\(\(device\)\)([^;{}]*)", text)
names = {name for head in heads for name in re.findall(r"(\w+)\s*\(", re.sub(r"__attribute__ ?\(\(.*?\)\)+", "", head))[:1]}
print("namespace all_of_them {")
for name in sorted(names):
    if not re.search(f"{INTERNAL}|{RETIRED}", name) and name != "operator":
        print(f"using ::{name};")
print("}\n__global__ void kernel() {}")
