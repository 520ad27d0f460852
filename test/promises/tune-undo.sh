#!/bin/bash
# `tune` keeps an edit only if the rebuilt program passes and is faster, and an interrupt leaves the sources whole.
. "$(dirname "$0")/common.bash"

need unshare nvcc
# A mock toolkit, whose runner finds every edit twice as fast; and a mock program that writes what the recorder would.
mkdir -p "$work/cuda/"{bin,include}
ln -s "$(dirname "$(realpath "$(command -v nvcc)")")"/../include/* "$work/cuda/include"
[ -e "$work/cuda/include/cupti.h" ] || touch "$work/cuda/include/cupti.h"
[ -e "$work/cuda/include/cuda_runtime_api.h" ] || { echo "SKIP $name: needs the toolkit's headers beside nvcc"; exit 77; }
cat >"$work/runner" <<'END'
#!/bin/bash
cd "$1" && [ "$2" != --build-only ] || exit 0
jq -Rn --rawfile id id.txt '{version: 1, bundle: $id, gpu: "mock", compiler: "mock", profilerObstacle: "", cases:
  ([inputs | {(.): {original: [900], twin: [450], control: [900], outputs: "same"}}] | add)}' cases.txt >results.json
END
cat >"$work/cuda/bin/nvcc" <<END
#!/bin/bash
[ "\$1" != --version ] || exit 0
echo built >>"$work/compilations"
while [ "\$1" != -o ]; do shift; done
install "$work/runner" "\$2"
END
# It reads what the build has copied. \$1 says what the edit of `rows` does to it.
cat >"$work/program" <<'END'
#!/bin/bash
launch() {
  echo '{"kernel": "'"$1"'", "grid": '"$2"', "block": '"$3"', "shared": 0, "arch": "sm_90", "parameters": ["00000000007f0000", "00000000017f0000", "00100000"]}' >>"$WARPLINT_RECORDING/1.jsonl"
  python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("7Q", 1, 1, int(sys.argv[1]), 0, 0, 32, 0))' "$4" >>"$WARPLINT_RECORDING/1"
}
rows=900000 turn=900000 verdict=PASS
! grep -qF '[32 + ' built.txt || turn=450000
if grep -q __shfl built.txt; then
  case $1 in
  gains) rows=450000 ;;
  crashes) exit 3 ;;
  fails) rows=450000 verdict=FAIL ;;
  waits) touch "$2" && sleep 60 ;;
  esac
fi
launch _Z4rowsPfPKfi '[16, 1, 1]' '[256, 1, 1]' $rows
launch _Z4turnPfPKfi '[4096, 1, 1]' '[32, 32, 1]' $turn
echo "$verdict in $RANDOM us"
END
chmod +x "$work/cuda/bin/nvcc" "$work/program"
cat >"$work/k.txt" <<'END'
__global__ void rows(float *y, const float *a, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k];
  y[row] = sum;
}

__global__ void turn(float *y, const float *a, int n) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = a[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  y[blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

void run(float *y, const float *a) {
  rows<<<16, 256>>>(y, a, 4096);
  turn<<<4096, dim3(32, 32)>>>(y, a, 4096);
}
END
# The mock driver is an empty folder that only this run sees.
start() {
  cp "$work/k.txt" k.cu
  unshare -rm bash -c 'mount -t tmpfs none /proc/driver && mkdir /proc/driver/nvidia && exec "$@"' - \
    "$WARPLINT" tune --cuda-path "$work/cuda" --format json --build 'cp k.cu built.txt' "$@" >"$out" 2>"$err" &
}
tune() { start "$@"; wait $!; status=$?; }
kept() { [ "$(jq -r '[.kernels[] | select(.edit) | .kernel] | sort | join(" ")' "$out")" = "$1" ] && cmp -s k.cu built.txt; }

tune --unsafe-fixes --run "$work/program" gains
[ "$status" = 0 ] && kept 'rows turn' || broken "the edits are not made: $(tail -1 "$err")"
holds '.microsecondsBefore == 1800 and .microsecondsAfter == 900' || fault "the times are not the recorded ones"
compilations=$(wc -l <"$work/compilations")

tune --run "$work/program" gains
kept turn && ! grep -q __shfl k.cu || fault "an unsafe edit is made without --unsafe-fixes"
[ "$(wc -l <"$work/compilations")" = "$compilations" ] || fault "the runner or the recorder is built again"
for effect in crashes fails idles; do
  tune --unsafe-fixes --run "$work/program" $effect
  kept turn && ! grep -q __shfl k.cu || fault "the program $effect, and the wrong edits stay: $(tail -1 "$err")"
done
tune --unsafe-fixes --check "sh -c '! grep -qF \"[32 + \" built.txt'" --run "$work/program" gains
kept rows || fault "an edit stays that fails the check"
tune --unsafe-fixes --check false --run "$work/program" gains
[ "$status" = 2 ] && cmp -s k.cu "$work/k.txt" || fault "a check that always fails is no error"

start --unsafe-fixes --run "$work/program" waits "$work/waiting"
while [ ! -e "$work/waiting" ] && kill -0 $! 2>/dev/null; do sleep 0.1; done
kill $! && wait $!
cmp -s k.cu "$work/k.txt" || fault "an interrupt leaves an edit in the source"
! compgen -G '*.warplint-original*' >/dev/null || fault "a backup is left"
finish
