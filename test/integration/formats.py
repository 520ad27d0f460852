"""Lints a file with a hostile name in every review format, and reads each back as its consumer would."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

NAME = 'a "b",%0A:c\n<i>[x]{0}.cu'
source = Path(sys.argv[1]).read_text().replace("  out[", "  /* é😀 ``` */ out[").replace("  __shared__", "  /* é */ __shared__")
Path("sub").mkdir()
Path("sub", NAME).write_text(source)
Path("sub/broken.cu").write_text("__global__ void broken(Missing m) { m.x = 0; }")
lines = source.split("\n")


def lint(form):
    done = subprocess.run(["warplint", "--format", form], capture_output=True, cwd="sub", check=False)
    assert done.returncode == 1, done.stderr
    return done.stdout.decode()


run = json.loads(lint("sarif"))["runs"][0]
(result,) = run["results"]
where = result["locations"][0]["physicalLocation"]
assert unquote(where["artifactLocation"]["uri"]) == "sub/" + NAME
units = lines[where["region"]["startLine"] - 1].encode("utf-16-le")
flagged = units[2 * where["region"]["startColumn"] - 2 : 2 * where["region"]["endColumn"] - 2].decode("utf-16-le")
assert flagged == "tile[threadIdx.x][threadIdx.y]", flagged
assert result["partialFingerprints"]["warplint/v1"] and result["fixes"]
assert "broken" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
for rule in run["tool"]["driver"]["rules"]:
    assert 0 < len(rule["shortDescription"]["text"]) <= len(rule["fullDescription"]["text"]) <= 1024 and rule["help"]["text"]

warning, notice = lint("github").splitlines()
properties = dict(item.split("=", 1) for item in warning.split("::")[1].removeprefix("warning ").split(","))
assert unquote(properties["file"]) == "sub/" + NAME and properties["line"] == "5"
assert notice.startswith("::notice file=sub/broken.cu,")

issue, gap = json.loads(lint("gitlab"))
assert issue["location"] == {"path": "sub/" + NAME, "lines": {"begin": 5}} and issue["severity"] == "major"
assert issue["fingerprint"] != gap["fingerprint"]

diagnostic = json.loads(lint("rdjson"))["diagnostics"][0]
(suggestion,) = diagnostic["suggestions"]
line, column = lines[suggestion["range"]["start"]["line"] - 1].encode(), suggestion["range"]["start"]["column"] - 1
assert diagnostic["location"]["path"] == NAME
assert (line[:column] + suggestion["text"].encode() + line[column:]).endswith(b"tile[32][32 + 1];")

page = lint("markdown")
assert "\\<i\\>\\[x\\]" in page and "````cuda" in page and "tile[32][32 + 1]" in page, page

Path("sub/many.cu").write_text("".join(f"__global__ void k{i}(float *x) {{ x[threadIdx.x * 64] = 0; }}\n" for i in range(300)))
assert lint("github").count("::warning") == 10
assert len(lint("markdown")) < 65536
