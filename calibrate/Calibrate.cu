// Measures the rates and latencies that the time model takes for a GPU, and prints its description.
// `warplint calibrate` builds and runs it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

int processors;
double cyclesPerMicrosecond;
char *memory;
/// The size of `memory`, and the most of it that is sure to stay in L2. Each is a power of two.
size_t allBytes = size_t{1} << 31, cachedBytes = size_t{1} << 30;
/// With more trips, a block's float sum would stop growing at 2^24 terms, and its compare-and-swap would never fail.
constexpr int kTrips = 1024, kUnrolled = 8;

void print(const char *name, const char *unit, double value) {
  static const char *separator = "";
  std::printf("%s\n    \"%s, %s\": %.4g", separator, name, unit, std::max(value, 1e-3));
  separator = ",";
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, 0);
  return value;
}

/// The best of five, in microseconds.
template <typename Launch> double timed(Launch launch) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  float best = 1e9;
  for (int round = 0; round < 5; ++round) {
    cudaEventRecord(start);
    launch();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    best = std::min(best, milliseconds);
  }
  return 1000.0 * best;
}

template <typename Launch> double cyclesOf(Launch launch) { return timed(launch) * cyclesPerMicrosecond; }

/// Each thread runs `Chains` independent chains of `step`.
template <int Chains, typename T, typename Step> __global__ void repeat(T *out, T seed, int trips, Step step) {
  __shared__ int table[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x)
    table[i] = i;
  __syncthreads();
  T values[Chains];
  for (int chain = 0; chain < Chains; ++chain)
    values[chain] = seed + T(threadIdx.x % 32 + 32 * chain);
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip)
#pragma unroll
    for (int turn = 0; turn < kUnrolled; ++turn)
#pragma unroll
      for (T &value : values)
        value = step(value, seed, table);
  for (const T &value : values)
    if (value == T(-7))
      *out = value;
}

/// Prints an operation's cycles in one chain, and an SM's cycles for each warp's when it is full of them.
template <typename T, typename Step> void operation(const char *name, T seed, Step step) {
  const auto slope = [](auto run) {
    return (cyclesOf([&] { run(2 * kTrips); }) - cyclesOf([&] { run(kTrips); })) / kTrips / kUnrolled;
  };
  print(name, "latency", slope([&](int trips) { repeat<1><<<1, 32>>>((T *)memory, seed, trips, step); }));
  print(name, "throughput",
        slope([&](int trips) { repeat<4><<<processors * 4, 256>>>((T *)memory, seed, trips, step); }) / (4 * 32));
}
#define OPERATION(name, T, seed, ...)                                                                                  \
  operation<T>(name, seed, [] __device__(T x, T y, int *table) -> T { return __VA_ARGS__; })

template <typename Body> __global__ void run(Body body) {
  body(blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
}
#define CYCLES(grid, block, ...)                                                                                       \
  cyclesOf([&] { run<<<grid, block>>>([=] __device__(unsigned id, unsigned threads) { __VA_ARGS__; }); })

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

/// Too long for any instruction cache.
constexpr int kLongCode = 16384;
__global__ void longCode(float *out, float y, int trips) {
  float values[4] = {y + threadIdx.x, y + 1, y + 2, y + 3};
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip)
#pragma unroll
    for (int at = 0; at < kLongCode; ++at)
      values[at % 4] = fmaf(values[at % 4], y, y);
  if (values[0] + values[1] + values[2] + values[3] == -7)
    *out = 1;
}

__constant__ int constants[1024];

} // namespace

void arithmetic() {
  OPERATION("float fma", float, 0.5f, fmaf(x, y, y));
  OPERATION("integer mad", int, 3, x *x + y);
  OPERATION("double fma", double, 0.5, fma(x, y, y));
  OPERATION("special function", float, 0.5f, __sinf(x));
  OPERATION("integer division", int, 3, (x + 77777) / (y + (x & 1)));
  OPERATION("integer division by an invariant", int, 3, (x + 77777) / y);
  OPERATION("long division", long long, 3, (x + 77777) / (y + (x & 1)));
  OPERATION("float division", float, 0.5f, y / x);
  OPERATION("double division", double, 0.5, y / x);
  OPERATION("sqrtf", float, 0.5f, sqrtf(x + y));
  OPERATION("rsqrtf", float, 0.5f, rsqrtf(x + y));
  OPERATION("expf", float, 0.5f, expf(-x));
  OPERATION("logf", float, 2.f, logf(x + y));
  OPERATION("sinf", float, 0.5f, sinf(x + y));
  OPERATION("tanhf", float, 0.5f, tanhf(x + y));
  OPERATION("powf", float, 0.5f, powf(x + y, y));
  OPERATION("sqrt", double, 0.5, sqrt(x + y));
  OPERATION("rsqrt", double, 0.5, rsqrt(x + y));
  OPERATION("tanh", double, 0.5, tanh(x + y));
  OPERATION("exp", double, 0.5, exp(-x));
  OPERATION("log", double, 2., log(x + y));
  OPERATION("sin", double, 0.5, sin(x + y));
  OPERATION("pow", double, 0.5, pow(x + y, y));
  OPERATION("shuffle", int, 0, __shfl_xor_sync(~0u, x, 1));
  OPERATION("shared load", int, 0, table[x]);
  OPERATION("shared float atomic", float, 0.f, atomicAdd((float *)&table[threadIdx.x], x));
  OPERATION("shared float atomic on one word", float, 0.f, atomicAdd((float *)&table[0], 0x1p-10f) * 0 + x);
  OPERATION("barrier", int, 0, (__syncthreads(), x + y));
  OPERATION("constant load by lane", int, 0, constants[x] + x);
  print("long code", "cycles an instruction",
        cyclesOf([] { longCode<<<processors, 32>>>((float *)memory, 0.5f, 64); }) / 64 / kLongCode);
}

void loads() {
  unsigned *words = (unsigned *)memory;
  cudaMemset(memory, 0, allBytes);
  // Every word is 0, so a chain goes where its stride takes it.
  for (const auto [name, bytes] : {std::pair{"L1", size_t{1} << 14}, {"L2", cachedBytes / 2}, {"DRAM", allBytes}}) {
    const unsigned mask = bytes / 4 - 1, steps = 1 << 14;
    const auto chase = [&](unsigned offset) {
      return [=] __device__(unsigned id, unsigned) {
        unsigned at = id + offset;
        for (unsigned step = 0; step < steps; ++step)
          at = (at + words[at] + 32 * 1021) & mask;
        words[at] = 0;
      };
    };
    unsigned round = 0;
    print(name, "latency", cyclesOf([&] { run<<<1, 32>>>(chase(bytes == allBytes ? 64 * ++round : 0)); }) / steps);
  }
  const auto stream = [&](const char *name, size_t bytes, int blocks, int rounds) {
    const unsigned count = bytes / 16;
    const double read = CYCLES(
        blocks, 1024, int sum = 0; for (int round = 0; round < rounds; ++round)
                                       _Pragma("unroll 4") for (unsigned i = id; i < count; i += threads) {
                                         const int4 v = __ldcg((int4 *)words + i);
                                         sum += v.x ^ v.y ^ v.z ^ v.w;
                                       } if (sum) *words = sum);
    const double written =
        CYCLES(blocks, 1024,
               for (int round = 0; round < rounds; ++round) for (unsigned i = id; i < count; i += threads)
                   __stcg((int4 *)words + i, int4{}));
    print(name, "bytes read a cycle", bytes * rounds / read);
    print(name, "bytes written a cycle", bytes * rounds / written);
  };
  stream("DRAM", allBytes, 2 * processors, 1);
  stream("L2", cachedBytes / 2 * 3, 2 * processors, 64);
  stream("one SM", cachedBytes / 2, 2, 4);
  for (const auto [name, bytes] : {std::pair{"L1", size_t{1} << 15}, {"L2", cachedBytes}, {"DRAM", allBytes}}) {
    const unsigned mask = bytes / 4 - 1, blocks = 16 * processors, sectors = blocks * 256 * 64;
    print(name, "scattered sectors read a cycle",
          sectors / CYCLES(blocks, 256, unsigned sum = 0;
                           for (unsigned i = 0; i < 64; ++i) sum += words[(id + i * threads) * 2654435761u >> 3 & mask];
                           if (sum) *words = sum));
    print(name, "scattered sectors written a cycle",
          sectors / CYCLES(blocks, 256,
                           for (unsigned i = 0; i < 64; ++i) words[(id + i * threads) * 2654435761u >> 3 & mask] = 0));
  }
}

void atomics() {
  int *counts = (int *)memory;
  float *sums = (float *)memory;
  constexpr unsigned kBlocks = 8192, kLanes = kBlocks * 256;
  print("float atomic on one word", "cycles a lane", CYCLES(kBlocks, 256, atomicAdd(sums, 1.f)) / kLanes);
  print("double atomic on one word", "cycles a lane", CYCLES(kBlocks, 256, atomicAdd((double *)sums, 1.)) / kLanes);
  print("integer atomic on one word", "cycles a lane", CYCLES(kBlocks, 256, atomicAdd(counts, id)) / kLanes);
  print("integer atomic on one word by index", "cycles a lane",
        CYCLES(kBlocks, 256, atomicAdd(counts + id / threads, id)) / kLanes);
  print("float atomic on one line", "cycles a warp",
        CYCLES(kBlocks, 256, atomicAdd(sums + id % 32, 1.f)) / kLanes * 32);
  print("float atomic on 256 words", "cycles a warp",
        CYCLES(kBlocks, 256, atomicAdd(sums + id % 256, 1.f)) / kLanes * 32);
  print("float atomic on own words", "cycles a warp",
        CYCLES(kBlocks, 256, for (int i = 0; i < 16; ++i) atomicAdd(sums + id, 1.f)) / kLanes * 2);
  print("float atomic scattered", "cycles a lane",
        CYCLES(kBlocks, 256, atomicAdd(sums + (id * 2654435761u >> 12), 1.f)) / kLanes);
  print("float atomic on a word for each warp", "cycles a lane",
        CYCLES(kBlocks, 256, atomicAdd(sums + (id / 32 * 2654435761u >> 12), 1.f)) / kLanes);
  print("atomic", "latency",
        CYCLES(1, 1, int x = 0; for (int i = 0; i < 4096; ++i) x = atomicAdd(counts + (x & 1), 2)) / 4096);
}

void launches() {
  for (const auto [name, threads] : {std::pair{"block of 32", 32}, {"block of 256", 256}, {"block of 1024", 1024}})
    print(name, "cycles of an SM", CYCLES(1 << 20, threads, ) * processors / (1 << 20));
  const auto onHost = [](const char *name, auto work) {
    constexpr int kRounds = 2000;
    work();
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < kRounds; ++round)
      work();
    cudaDeviceSynchronize();
    print(name, "microseconds",
          std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kRounds);
  };
  int word = 0;
  void *buffer = nullptr;
  onHost("launch", [] { spin<<<1, 1>>>(0); });
  onHost("launch and wait", [] { spin<<<1, 1>>>(0), cudaDeviceSynchronize(); });
  onHost("launch and copy back", [&] { spin<<<1, 1>>>(0), cudaMemcpy(&word, memory, 4, cudaMemcpyDeviceToHost); });
  onHost("copy in and launch", [&] { cudaMemcpy(memory, &word, 4, cudaMemcpyHostToDevice), spin<<<1, 1>>>(0); });
  onHost("allocate and launch and free", [&] { cudaMalloc(&buffer, 1 << 20), spin<<<1, 1>>>(0), cudaFree(buffer); });
  constexpr size_t kCopied = 64 << 20;
  std::vector<char> pageable(kCopied, 1);
  const double there = timed([&] { cudaMemcpy(memory, pageable.data(), kCopied, cudaMemcpyHostToDevice); });
  const double back = timed([&] { cudaMemcpy(pageable.data(), memory, kCopied, cudaMemcpyDeviceToHost); });
  print("pageable copy", "bytes a microsecond", 2 * kCopied / (there + back));
}

int main() {
  cudaDeviceProp device{};
  size_t available = 0, total = 0;
  cudaGetDeviceProperties(&device, 0);
  cudaMemGetInfo(&available, &total);
  while (allBytes > available / 2 && allBytes > size_t{1} << 27)
    allBytes /= 2;
  if (const cudaError_t status = cudaMalloc(&memory, allBytes); status != cudaSuccess)
    return std::fprintf(stderr, "%s\n", cudaGetErrorString(status)), 1;
  processors = device.multiProcessorCount;
  while (cachedBytes > size_t(device.l2CacheSize) / 2)
    cachedBytes /= 2;
  constexpr long long kSpin = 100'000'000;
  cyclesPerMicrosecond = kSpin / timed([] { spin<<<1, 1>>>(kSpin); });

  std::printf("{\n  \"version\": 1,\n  \"name\": \"%s\",\n  \"arch\": \"sm_%d%d\",\n  \"processors\": %d,\n",
              device.name, device.major, device.minor, processors);
  // Memory moves twice in a cycle of its clock, which is given in kHz.
  std::printf("  \"megahertz\": %.0f,\n  \"gigabytesPerSecond\": %.0f,\n  \"cacheMiB\": %g,\n  \"measured\": {",
              cyclesPerMicrosecond, 2e-6 * attribute(cudaDevAttrMemoryClockRate) * device.memoryBusWidth / 8,
              device.l2CacheSize / 1048576.0);
  arithmetic();
  loads();
  atomics();
  launches();
  std::puts("\n  }\n}");
  const cudaError_t status = cudaDeviceSynchronize() == cudaSuccess ? cudaGetLastError() : cudaDeviceSynchronize();
  return status == cudaSuccess ? 0 : (std::fprintf(stderr, "%s\n", cudaGetErrorString(status)), 1);
}
