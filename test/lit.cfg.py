import glob
import os
import shutil
import subprocess
import sys

import lit.formats

build = os.path.abspath(lit_config.params["build"])
config.name = "warplint"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cu", ".test"]
config.excludes = ["promises", "Inputs"]
config.excludes += ["basics", "cases", "cute", "device", "fragments", "idioms", "languages", "libraries"]
config.excludes += ["projects", "reports", "rules"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test")
config.environment["PATH"] = os.pathsep.join([os.path.join(build, "bin"), lit_config.params["llvm"], os.environ["PATH"]])

config.environment["XDG_CACHE_HOME"] = os.path.join(build, "test", "cache")
for role in ("AUTHOR", "COMMITTER"):
    config.environment.update({f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@localhost"})
# Installing goes through the user's own package index.
config.environment.update(
    {k: v for k, v in os.environ.items() if k.startswith("PIP_") or k.lower().endswith("_proxy") or k == "HOME"}
)
root = os.path.dirname(config.test_source_root)

config.substitutions += [
    ("%build", build),
    ("%root", root),
    ("%tools", os.path.join(root, "build", "python", "bin")),
    ("%tile", "%S/../Inputs/tile.cu"),
    ("%lint", "%python %S/../Inputs/expect.py %s"),
    # A fresh checkout of its own, filled from the test's `//--- name` parts.
    ("%checkout", "rm -rf %t && split-file %s %t && cd %t && mkdir .git"),
    ("%exits", "bash %S/../Inputs/exits.sh"),
    ("%python", sys.executable),
    ("%warplint", os.path.join(build, "bin", "warplint")),
]
if shutil.which("nvcc"):
    config.available_features.add("toolkit")
for cutlass in glob.glob(os.path.join(root, "build/python/lib/*/site-packages/cutlass_library/source")):
    config.available_features.add("cutlass")
    config.environment["CUTLASS"] = cutlass
for torch in filter(None, [os.environ.get("TORCH_INCLUDE")]):
    config.available_features.add("pytorch")
    config.substitutions.append(("%torch", torch))
if shutil.which("nvidia-smi") and subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).returncode == 0:
    config.available_features.add("gpu")
else:
    config.available_features.add("no-gpu")
# A sanitizer's runtime is not in the stock programs that load the plugin, nor fit for a wheel.
if not build.endswith("sanitize"):
    config.available_features.add("release")
