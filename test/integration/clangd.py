"""Drives warplint-clangd as an editor would, on a project that nvcc builds."""

import json
import signal
import sys
from pathlib import Path
from urllib.parse import unquote, urlparse

from lsp import Editor, has_findings

signal.alarm(60)
Path(".clang-tidy").write_text("Checks: '-*'")
Path("include").mkdir()
Path("include/pitch.cuh").write_text("__device__ inline void clear(float *x) { x[threadIdx.x * PITCH] = 0; }\n")
Path("a b.cu").write_text("")
command = "nvcc -forward-unknown-to-host-compiler -gencode arch=compute_80,code=sm_80 -Xcompiler -fPIC -Iinclude -DPITCH=64 -c"
Path("compile_commands.json").write_text(
    json.dumps([{"directory": str(Path.cwd()), "file": "a b.cu", "command": command + " 'a b.cu'"}])
)
tile = Path(sys.argv[1]).read_text().replace("  __shared__", "  /* 😀 */ __shared__")

editor = Editor("warplint-clangd", "a b.cu")
text = '#include "pitch.cuh"\n' + tile + "__global__ void k(float *x) { clear(x); }\n"
found = {d["code"]: d for d in editor.open(text, has_findings)}
assert sorted(found) == ["warplint-bank-conflict", "warplint-uncoalesced-access"], found
helper, conflict = found["warplint-uncoalesced-access"], found["warplint-bank-conflict"]
assert "256 bytes apart" in helper["message"] and helper["range"]["start"]["line"] == 8
assert helper["relatedInformation"][0]["location"]["uri"].endswith("/include/pitch.cuh")
assert Path(unquote(urlparse(conflict["codeDescription"]["href"]).path)).read_text().startswith("# bank-conflict")

document = {"textDocument": {"uri": editor.uri}}
action = editor.request(
    "textDocument/codeAction", {**document, "range": conflict["range"], "context": {"diagnostics": [conflict]}}
)[0]
(edit,) = action["edit"]["changes"][editor.uri]
shown = editor.change({"range": edit["range"], "text": edit["newText"]}, lambda diagnostics: len(diagnostics) == 1)
assert shown[0]["code"] == "warplint-uncoalesced-access"

# clangd's own work goes on.
assert any(symbol["name"] == "transpose" for symbol in editor.request("textDocument/documentSymbol", document))
assert [d["source"] for d in editor.change({"text": "int f() { return missing; }"})] == ["clang"]
editor.change({"text": "__global__ void k(float *x) { x[threadIdx.x * 64] = 0; } // NOLINT"})
assert "32 sectors" in editor.hover(0, 30) and "µs" in editor.hover(0, 16)
assert editor.shown == []

# clangd's diagnostics do not wait for a lint, which here cannot end, and the next edit cancels that lint.
endless = """int f() { return missing; }
#ifdef ENDLESS
template <int N, long K> constexpr long leaves = leaves<N - 1, 2 * K> + leaves<N - 1, 2 * K + 1>;
template <long K> constexpr long leaves<0, K> = 1;
long all = leaves<40, 0>;
#endif
"""
Path(".warplint.yaml").write_text("flags: [-DENDLESS]")
assert [d["source"] for d in editor.change({"text": endless})] == ["clang"]
assert editor.change({"text": "__global__ void k(float *x) { x[threadIdx.x * 64] = 0; }"}, has_findings)
assert editor.quit() == 0

# A portable kernel in a C++ file.
Path("offload.cpp").write_text("")
editor = Editor("warplint-clangd", "offload.cpp")
loop = """void clear(float *x, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
    x[i * 64] = 0;
}
"""
shown = [d for d in editor.open(loop, has_findings) if d["source"] == "warplint"]
assert [(d["code"], d["range"]["start"]["line"]) for d in shown] == [("warplint-uncoalesced-access", 3)], shown
editor.quit()
