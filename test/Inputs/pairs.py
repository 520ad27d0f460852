"""Checks what `warplint compare` says of the pairs in a test. pairs.py TEST SCRATCH

A pair starts with `//--- NAME ANSWER PATTERN`, where the pattern is sought in the reason. A line that starts with `-` is
only in the old version, and one with `+` only in the new. `//--- NAME ... from OTHER` has that pair's old version as its
own, and its new one with each `s/OLD/NEW/` of the lines below made."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

RANKS = ["same", "reordered", "unknown", "different"]


def version(text, left_out):
    return "".join(line[1:] if line[0] in "+-" else line for line in text.splitlines(keepends=True) if line[0] != left_out)


def main():
    scratch, versions, expected = Path(sys.argv[2]), {}, {}
    shutil.rmtree(scratch, ignore_errors=True)
    for folder in (".git", "old", "new"):
        (scratch / folder).mkdir(parents=True)
    parts = re.split(r"(?m)^//--- (\S+) (\w+) ?(.*?)(?: ?from (\S+))?\n", Path(sys.argv[1]).read_text())[1:]
    for name, answer, pattern, other, text in zip(*(parts[start::5] for start in range(5)), strict=True):
        old, new = versions[other] if other else (version(text, "+"), version(text, "-"))
        for before, after in re.findall(r"(?m)^s/(.*?)(?<! )/(?! )(.*)/$", text) if other else []:
            assert before in new, f"{name}: there is no `{before}`"
            new = new.replace(before, after, 1)
        versions[name], expected[name] = (old, new), (answer, pattern)
        (scratch / f"old/{name}.cu").write_text(old)
        (scratch / f"new/{name}.cu").write_text(new)
    done = subprocess.run(["warplint", "compare", "-j1", "--format=json", "old", "new"], cwd=scratch, stdout=subprocess.PIPE)
    comparisons, failures = json.loads(done.stdout)["comparisons"], []
    for name, (answer, pattern) in expected.items():
        own = [each for each in comparisons if Path(each["place"]["file"]).stem == name]
        worst = max(own, key=lambda each: RANKS.index(each["results"]), default={"results": "nothing", "reason": ""})
        if worst["results"] != answer or not re.search(pattern, worst["reason"]):
            failures.append(f"{name}: expected {answer} /{pattern}/, but got {worst['results']}: {worst['reason']}")
    assert expected
    sys.exit("\n".join(failures) or None)


main()
