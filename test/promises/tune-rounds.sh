#!/bin/bash
# `tune` goes on while edits gain, and knows what to do where it cannot compare a kernel's outputs or time it alone.
. "$(dirname "$0")/common.bash"
. "$here/mock-tune.bash"

# Each of two edits halves its time.
cat >"$work/program" <<'END'
#!/bin/bash
time=800000
[ -z "${WARPLINT_CAPTURES:-}" ] || time=$((time + ${CAPTURING:-0}))
! grep -qE 'prefetchingAhead|float4' built.txt || time=$((time / 2))
! grep -q __expf built.txt || time=$((time / 2))
launch "_Z1kPfPKfi$(! grep -q 'unsigned blocks' built.txt || echo j)" "[$1, 1, 1]" '[256, 1, 1]' $time
END
chmod +x "$work/program"
# kernel BLOCKS
kernel() { cat >"$work/k.txt" <<END
__global__ void k(float *y, const float *x, int n) {
  const size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  y[i] = expf(x[i]);
}
void run(float *y, const float *x) { k<<<$1, 256>>>(y, x, 4096); }
END
}

kernel 65536
WINNER=__expf tune --unsafe-fixes --run "$work/program" 65536
[ "$status" = 0 ] || broken "it does not run: $(tail -1 "$err")"
holds '.microsecondsAfter == 200' && cmp -s k.cu built.txt || fault "the edits do not add up: $(jq -c .kernels "$out")"

OUTPUTS=unstable WINNER=prefetchingAhead tune --unsafe-fixes --run "$work/program" 65536
grep -q prefetchingAhead k.cu || fault "a proved edit is dropped since the original's outputs vary"
OUTPUTS=unstable WINNER=__expf tune --unsafe-fixes --run "$work/program" 65536
cmp -s k.cu "$work/k.txt" || fault "a lower precision stays though no outputs were compared"
CAPTURING=50000 OUTPUTS=different tune --unsafe-fixes --run "$work/program" 65536
cmp -s k.cu "$work/k.txt" || fault "an edit stays that changes the outputs"
holds '.microsecondsBefore == 800' || fault "with no edit, the times are those of the run that captures"

kernel 65536 && sed -i 's/x\[i\]/x[i + (size_t(threadIdx.x) << 30)]/' "$work/k.txt"
tune --run "$work/program" 65536
holds '.kernels[0].tried[0].failure | contains("too large")' || broken "the launch can be timed alone"
grep -q prefetchingAhead k.cu || fault "an edit that cannot be timed alone is not tried in the program"
finish
