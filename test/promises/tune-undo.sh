#!/bin/bash
# `tune` keeps an edit only if the rebuilt program passes and is faster, and an interrupt leaves the sources whole.
. "$(dirname "$0")/common.bash"
. "$here/mock-tune.bash"

# It reads what the build has copied. \$1 says what the edit of `rows` does to it.
cat >"$work/program" <<'END'
#!/bin/bash
rows=900000 turn=900000 verdict=PASS total=1.5
! grep -qF '[32 + ' built.txt || turn=450000
if grep -q __shfl built.txt; then
  case $1 in
  gains) rows=450000 ;;
  crashes) exit 3 ;;
  fails) rows=450000 verdict=FAIL ;;
  drifts) rows=450000 total=1.51 ;;
  waits) touch "$2" && sleep 60 ;;
  esac
fi
launch _Z4rowsPfPKfi '[16, 1, 1]' '[256, 1, 1]' $rows
launch _Z4turnPfPKfi '[4096, 1, 1]' '[32, 32, 1]' $turn
echo "$verdict in $RANDOM us"
echo "total $total"
END
chmod +x "$work/program"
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
kept() { [ "$(jq -r '[.kernels[] | select(.edit) | .kernel] | sort | join(" ")' "$out")" = "$1" ] && cmp -s k.cu built.txt; }

tune --unsafe-fixes --run "$work/program" gains
[ "$status" = 0 ] && kept 'rows turn' || broken "the edits are not made: $(tail -1 "$err")"
holds '.microsecondsBefore == 1800 and .microsecondsAfter == 900' || fault "the times are not the recorded ones"
compilations=$(wc -l <"$work/compilations")

tune --run "$work/program" gains
kept turn && ! grep -q __shfl k.cu || fault "an unsafe edit is made without --unsafe-fixes"
[ "$(wc -l <"$work/compilations")" = "$compilations" ] || fault "the runner or the recorder is built again"
for effect in crashes fails drifts idles; do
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
