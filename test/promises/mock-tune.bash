# Sourced after common.bash by the scripts that run `tune` with no GPU.
need unshare nvcc
# A mock toolkit, whose runner finds every edit twice as fast, or only those whose text has $WINNER.
# $OUTPUTS is what it says of their outputs.
mkdir -p "$work/cuda/"{bin,include}
ln -s "$(dirname "$(realpath "$(command -v nvcc)")")"/../include/* "$work/cuda/include"
[ -e "$work/cuda/include/cupti.h" ] || touch "$work/cuda/include/cupti.h"
[ -e "$work/cuda/include/cuda_runtime_api.h" ] || { echo "SKIP $name: needs the toolkit's headers beside nvcc"; exit 77; }
cat >"$work/runner" <<'END'
#!/bin/bash
cd "$1" && [ "$2" != --build-only ] || exit 0
for case in $(cat cases.txt); do
  read -r _ unit _ <"cases/$case.twin"
  echo "$case $(grep -rqF "${WINNER:-}" "cases/$case.twin" "units/$unit/sources" && echo 450 || echo 900)"
done | jq -Rn --rawfile id id.txt --arg outputs "${OUTPUTS:-same}" '{version: 1, bundle: $id, gpu: "mock", compiler: "mock", profilerObstacle: "", cases:
  ([inputs | split(" ") | {(.[0]): {original: [900], twin: [.[1] | tonumber], control: [900], outputs: $outputs}}] | add)}' >results.json
END
cat >"$work/cuda/bin/nvcc" <<END
#!/bin/bash
[ "\$1" != --version ] || exit 0
echo built >>"$work/compilations"
while [ "\$1" != -o ]; do shift; done
install "$work/runner" "\$2"
END
chmod +x "$work/cuda/bin/nvcc"
# launch SYMBOL GRID BLOCK NANOSECONDS: for a mock program, writes what the recorder would. The kernel takes two pointers and 4096.
launch() {
  echo '{"kernel": "'"$1"'", "grid": '"$2"', "block": '"$3"', "shared": 0, "arch": "sm_90", "parameters": ["00000000007f0000", "00000000017f0000", "00100000"]}' >>"$WARPLINT_RECORDING/1.jsonl"
  python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("7Q", 1, 1, int(sys.argv[1]), 0, 0, 32, 0))' "$4" >>"$WARPLINT_RECORDING/1"
}
export -f launch
# The mock driver is an empty folder that only this run sees.
start() {
  cp "$work/k.txt" k.cu
  unshare -rm bash -c 'mount -t tmpfs none /proc/driver && mkdir /proc/driver/nvidia && exec "$@"' - \
    "$WARPLINT" tune --cuda-path "$work/cuda" --format json --build 'cp k.cu built.txt' "$@" >"$out" 2>"$err" &
}
tune() { start "$@"; wait $!; status=$?; }
