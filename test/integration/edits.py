"""Edits files in warplint-clangd. Whatever it keeps between edits, it must say what a fresh run says of the same text."""

import json
import signal
import subprocess
from pathlib import Path

from lsp import Editor, has_findings

signal.alarm(300)
for folder in ("near/inner", "far"):
    Path(folder).mkdir(parents=True)
Path("far/step.h").write_text("#define STEP 32\n")
Path("near/pitch.h").write_text("#pragma once\nconstexpr int pitch = 1;\n")


def check(editor, path, text, apart):
    shown = editor.change({"text": text}, lambda diagnostics: any(f" {apart} bytes" in d["message"] for d in diagnostics))
    shown = [d for d in shown if d.get("source") == "warplint" and "code" in d]
    saved = Path(path).read_bytes()
    Path(path).write_bytes(text.encode())
    fresh = subprocess.run(["warplint", "--no-cache", "--format", "json", path], capture_output=True, check=False)
    Path(path).write_bytes(saved)
    (finding,), (diagnostic,) = json.loads(fresh.stdout)["findings"], shown
    assert f" {apart} bytes apart" in finding["message"] and diagnostic["message"].startswith(finding["message"]), shown
    assert diagnostic["range"]["start"] == {"line": finding["line"] - 1, "character": finding["column"] - 1}, shown


def kernel(stride):
    return f"\n__global__ void k(float *x) {{ x[threadIdx.x * ({stride})] = 0; }}\n"


top = '#include "pitch.h"\n#include "step.h"\n'
Path("near/a.cu").write_text(top)
editor = Editor("warplint-clangd", "near/a.cu")
editor.open(top + kernel(31), has_findings)
check(editor, "near/a.cu", top + kernel("STEP * pitch"), 128)
check(editor, "near/a.cu", top + kernel("STEP * pitch + 1"), 132)
check(editor, "near/a.cu", top + "\n" * 40 + kernel("__LINE__"), 176)
check(editor, "near/a.cu", top + kernel("STEP") + "void half_typed() { if (", 128)

# A header is changed behind the editor's back, and another is found nearer.
Path("near/pitch.h").write_text("#pragma once\nconstexpr int pitch = 2;\n")
check(editor, "near/a.cu", top + kernel("STEP * pitch"), 256)
Path("near/inner/step.h").write_text("#define STEP 40\n")
check(editor, "near/a.cu", top + kernel("pitch * STEP"), 320)

# The text ahead of the headers changes; a system header comes after it; the file grows.
for stride in (33, 34):
    check(editor, "near/a.cu", f"#define OWN {stride}\n" + top + kernel("OWN"), 4 * stride)
for stride in (35, 36, 37):
    check(editor, "near/a.cu", top + "\nint early;\n#include <limits.h>\n" + kernel(f"CHAR_BIT + {stride}"), 32 + 4 * stride)
for lines in (1, 5000, 5001):
    check(editor, "near/a.cu", top + "\n" + "// more\n" * lines + kernel(38), 152)
for stride in (39, 40):
    check(editor, "near/a.cu", "\ufeff" + (top + kernel(stride)).replace("\n", "\r\n"), 4 * stride)

editor.send("textDocument/didClose", {"textDocument": {"uri": editor.uri}})
assert editor.quit() == 0

# A header is linted through its includer, here under two names.
Path("near/k.cuh").write_text("")
Path("near/b.cu").write_text('#include "k.cuh"\n#include "../near/k.cuh"\nvoid run(float *x) { k<<<64, 256>>>(x); }\n')
editor = Editor("warplint-clangd", "near/k.cuh")
editor.open("")
check(editor, "near/k.cuh", "#pragma once\n" + top + kernel(42), 168)
check(editor, "near/k.cuh", "#pragma once\n" + top + "\n" + kernel(43), 172)
assert editor.quit() == 0
