#!/bin/bash
# `tune` keeps a fix of host code only if the recorded program's kernels and waits take less time with it.
. "$(dirname "$0")/common.bash"
. "$here/mock-tune.bash"

cat >"$work/k.txt" <<'END'
__global__ void k(float *y, const float *x, int n) {
  const size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  y[i] += x[i];
}
void run(float *y, const float *x) {
  k<<<65536, 256>>>(y, x, 4096);
  k<<<65536, 256>>>(y, x, 4096);
  k<<<65536, 256>>>(y, x, 4096);
}
END
# The fused kernel takes $1 nanoseconds, and the three others 300000.
cat >"$work/program" <<'END'
#!/bin/bash
if grep -q fusedK built.txt; then launch _ZL6fusedKPfPKfi '[65536, 1, 1]' '[256, 1, 1]' "$1"
else launch _Z1kPfPKfi '[65536, 1, 1]' '[256, 1, 1]' 300000; fi
END
chmod +x "$work/program"
export WINNER=nothing

tune --unsafe-fixes --run "$work/program" 100000
[ "$status" = 0 ] || broken "it does not run: $(tail -1 "$err")"
holds '.microsecondsBefore == 300 and .microsecondsAfter == 100 and (.hostCode[0].edit | contains("one kernel"))' &&
  cmp -s k.cu built.txt || fault "a faster fusion is not kept: $(jq -c . "$out")"

tune --unsafe-fixes --run "$work/program" 300000
cmp -s k.cu "$work/k.txt" && holds '.hostCode[0].reason | contains("no faster")' || fault "a fusion that gains nothing stays"

tune --run "$work/program" 100000
cmp -s k.cu "$work/k.txt" && holds '.hostCode[0].reason | contains("--unsafe-fixes")' || fault "an unsafe fix is made unasked"
finish
