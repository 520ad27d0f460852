#!/bin/bash
# Each recipe that only `tune` tries gives code that builds and keeps the results, and leaves a near miss alone.
. "$(dirname "$0")/common.bash"
. "$here/mock-tune.bash"

cat >"$work/program" <<'END'
#!/bin/bash
launch "_Z1kPfPKfi$(! grep -q 'unsigned blocks' built.txt || echo j)" "[$1, 1, 1]" "[$2, 1, 1]" "$(cmp -s built.txt "$3" && echo 900000 || echo 450000)"
END
chmod +x "$work/program"

# recipe ACTION MARK BLOCKS THREADS NEAR-MISS: the kernel's body is on the standard input. Only the action's twin has the mark.
recipe() {
  { echo '__global__ void k(float *y, const float *x, int n) {'; cat; echo '}'
    echo "void run(float *y, const float *x) { k<<<$3, $4>>>(y, x, 4096); }"; } >"$work/k.txt"
  WINNER=$2 tune --unsafe-fixes --run "$work/program" "$3" "$4" "$work/k.txt"
  holds --arg a "$1" '.kernels[0].edit | contains($a)' || { fault "$1: not made: $(jq -c .kernels "$out") $(tail -1 "$err")"; return; }
  nvcc -cubin -arch=sm_90 k.cu -o "$work/k.cubin" >"$err" 2>&1 || fault "$1: $(grep -m1 error "$err")"
  if holds '.kernels[0].edit | contains("lowers the precision") | not'; then
    # A grid that is no multiple of anything is compared whole.
    sed s/65535/7/g "$work/k.txt" >"$work/old.cu" && sed -i s/65535/7/g k.cu
    lint compare --format json "$work/old.cu" k.cu
    holds 'all(.comparisons[]; .results | IN("same", "reordered"))' || fault "$1: the results are not the same"
  fi
  sed -Ei "$5" "$work/k.txt"
  WINNER=$2 tune --unsafe-fixes --run "$work/program" "$3" "$4" "$work/k.txt"
  holds --arg a "$1" 'all(.kernels[0].tried[]; .edit | contains($a) | not)' || fault "$1: a near miss is tried"
}

recipe 'do the work of 16' 'launch 65536 ' 1048576 64 's/__syncthreads\(\);/if (threadIdx.x > n) return; &/' <<'END'
  __shared__ float tile[64];
  tile[threadIdx.x] = x[blockIdx.x % 1024 * 64 + threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) y[blockIdx.x] = tile[1] + tile[63];
END
recipe '32 times fewer' 'launch 32768 ' 1048576 64 's/atomicAdd\(y, sum\)/y[blockIdx.x] = sum/' <<'END'
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < 4 * n * n; i += gridDim.x * blockDim.x) sum += x[i];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(y, sum);
END
recipe 'pack 8' threadIdx.y 65536 32 's/float sum = 0;/__shared__ float first; first = x[blockIdx.x]; __syncwarp(); float sum = first;/' <<'END'
  float sum = 0;
  for (int c = threadIdx.x; c < 256; c += 32) sum += x[blockIdx.x * 256 + c];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
END
recipe 'blocks of 256' ' 256 1 1 ' 65536 1024 's/threadIdx.x < 32/threadIdx.x >= 992/' <<'END'
  __shared__ float scale;
  if (threadIdx.x < 32) {
    if (threadIdx.x % 32 == 0) scale = x[blockIdx.x];
  }
  __syncthreads();
  for (int c = threadIdx.x; c < n; c += blockDim.x) y[blockIdx.x * n + c] *= scale;
END
recipe prefetch prefetching 16 64 's/x\[t \* 1024 \+ i\]/x[i]/; s/t < n/t < 4/' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float state = 0;
  for (int t = 0; t < n; ++t)
    state = tanhf(state + x[t * 1024 + i]);
  y[i] = state;
END
recipe 'later blocks' prefetchingAhead 65536 256 's/x\[i\]/x[threadIdx.x]/g' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = x[i] + x[i] * n;
END
# A sum across barriers, a loop whose copies go round together, and a grid that leaves the last block a copy short.
cat >"$work/phases" <<'END'
  __shared__ float tile[128];
  const int t = threadIdx.x;
  const float *row = x + blockIdx.x % 1024 * 128;
  float sum = 0;
  float parts[2] = {0};
  for (int pass = 0; pass < 2; ++pass) {
    tile[t] = row[t] + pass;
    __syncthreads();
    for (int j = 0; j < 4; ++j) sum += tile[(t + 40 * j) % blockDim.x];
    parts[pass] = __shfl_xor_sync(~0u, sum, 1);
    __syncthreads();
  }
  if (t % 3 == 0) return;
  y[blockIdx.x * 128 + t] = parts[0] - parts[1] + gridDim.x;
END
recipe '4 of its block' 'K_COPIES = 4' 65535 128 's/pass < 2/pass < 2 + t % 1/' <"$work/phases"
recipe '4, side by side' 'K_BLOCKS = 4' 65535 128 's/__shared__ float tile.128./extern __shared__ float tile[]/' <"$work/phases"
# Lines of seven items, which no run divides, and a count that the grid passes.
recipe '8 items along `channel`' 'channel + copy' 65535 128 's/^  float sum = 0;/& y += n;/' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x, plane = 5 * 3;
  if (i >= 65535 * 7 * plane) return;
  int rest = i / 5;
  const int column = i - rest * 5, row = rest % 3;
  rest /= 3;
  const int channel = rest % 7, image = i / plane / 7, corner = channel * 3;
  if (image == 2) return;
  float sum = 0;
  for (int tap = row % 2; tap < 3; ++tap) sum += x[image % 8 * 64 + row + column + tap] * x[512 + corner + tap];
  y[i] = sum + i / 8;
END
recipe '8 items along `row`' 'K_RUN = 8' 65535 128 's/y\[i\] = sum/y[i] = y[i + 1] + sum/' <<'END'
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4096 * 190; i += gridDim.x * blockDim.x) {
    const int column = i % 10, row = i / 10;
    float sum = 0;
    for (int tap = 0; tap < 3; ++tap) sum += x[column + tap] * x[64 + row * 3 + tap];
    if (column == 3) continue;
    if (row == 5) continue;
    y[i] = sum;
  }
END
recipe 'unroll the loop' 'pragma unroll' 16 64 's/state = tanhf.*/{ & __syncthreads(); }/' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float state = 0;
  for (int t = 0; t < n; ++t)
    state = tanhf(state + x[t * 1024 + i]);
  y[i] = state;
END
recipe reciprocals '(1 / scale)' 4096 256 's/float (scale|sum)/int \1/' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float scale = x[i];
  float sum = 0;
  for (int t = 0; t < n; ++t)
    sum = (sum + t) / scale;
  y[i] = sum;
END
recipe 'fast divisions' __expf 4096 256 's/expf/exp/; s/float sum/double sum/' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = x[i];
  for (int t = 0; t < n; ++t)
    sum = expf(sum) / (1 + sum);
  y[i] = sum;
END
recipe 'usual `n`' 'work(4096)' 4096 256 's/% n/% (i + 1)/' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = i;
  for (int t = 0; t < 64; ++t)
    sum = (sum * 3 + t) % n;
  y[i] = sum;
END
recipe 'usual `n`, `blockDim`' 'blockDim.x == 256' 4096 256 's/t \* n/t/; s/sum = 0/sum = n/' <<'END'
  float sum = 0;
  for (int t = threadIdx.x; t < 1024; t += blockDim.x)
    sum += x[t * n + blockIdx.x];
  y[blockIdx.x * 256 + threadIdx.x] = sum;
END
recipe 'one copy' 'static const' 4096 256 's/const (char.*)/\1 digits[n % 16] = 0;/' <<'END'
  const char digits[] = "0123456789abcdef";
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = digits[int(x[i]) & 15];
END
recipe 'one address' peerAtomicAdd 4096 256 's/if \(x\[i\] > 0\)/if (y[i] > 0)/' <<'END'
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int body = i / 64;
  if (x[i] > 0) {
    for (int axis = 0; axis < 3; ++axis) atomicAdd(&y[4 * body + axis], x[i] * axis);
    atomicAdd(&y[4 * body + 3], 1);
  }
END
finish
