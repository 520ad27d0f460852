#include "checks/target/Rates.h"

#include "checks/target/Target.h"

#include <algorithm>
#include <limits>

namespace warplint {
namespace {

/// The lanes that a multiprocessor's four schedulers start in a cycle.
constexpr double kIssuedLanes = 128;

class Figures {
public:
  explicit Figures(const Gpu &gpu) : gpu(gpu) {}

  /// `scale` is for a figure that is taken from the reference.
  double operator()(const std::string &name, double scale = 1) const {
    const auto own = gpu.measured.find(name);
    return own != gpu.measured.end() ? own->second : reference.measured.at(name) * scale;
  }
  /// Without a part that the benchmark could not leave out.
  double less(const std::string &name, double part) const {
    constexpr double kLeastLeft = 0.1;
    return std::max((*this)(name)-part, kLeastLeft * (*this)(name));
  }

  const Gpu &gpu, &reference = *gpuNamed("h100");
};

void setPipes(const Figures &figure, const Target &target, Rates &rates) {
  const double lanes = target.warpSize;
  rates.singleFloat = lanes / target.floatLanes;
  rates.issue = target.isNvidia() ? lanes / kIssuedLanes : rates.singleFloat;
  rates.request = target.isNvidia() ? lanes / target.memoryLanes : 1;
  const double slowness = rates.singleFloat * kIssuedLanes / 32;
  rates.sustained = std::min(rates.singleFloat / figure("float fma, throughput", slowness), 1.0);
  rates.integer = std::max(figure("integer mad, throughput"), rates.issue);
  rates.doubleFloat = figure("double fma, throughput", slowness * target.fp64Slowdown / 2);
  rates.special = figure("special function, throughput");
  // By nvcc's output: `I2F` before sm_86, and `I2FP` since.
  rates.convertsOnSpecial = target.isNvidia() && target.capability < 86;
  rates.exchange = figure("shuffle, throughput");
  rates.barrier = figure("barrier, throughput");
  rates.constantAddress = figure("constant load by lane, throughput") / 32;
  rates.sharedFloatAtomic = figure("shared float atomic, throughput");
  rates.contendedFloatAtomic = figure("shared float atomic on one word, throughput") / 32;
  rates.fetch = figure("long code, cycles an instruction");
  // The rate falls between 7168 and 9216 instructions, which is at 128 KiB. Other makes' caches were not measured.
  rates.cachedInstructions = target.isNvidia() ? 8192 : std::numeric_limits<double>::infinity();
  rates.blockStart = figure("block of 256, cycles of an SM");
  rates.matrixProducts = 1e6 / 2 * target.gpu.matrixTeraflops / target.gpu.processors / target.gpu.megahertz;
}

void setLatencies(const Figures &figure, Rates &rates) {
  rates.arithmeticLatency = figure("float fma, latency");
  rates.doubleLatency = figure("double fma, latency");
  rates.specialLatency = figure("special function, latency");
  rates.exchangeLatency = figure("shuffle, latency");
  rates.sharedLatency = figure("shared load, latency");
  rates.barrierLatency = figure("barrier, latency");
  rates.constantLatency = figure("constant load by lane, latency") / 32;
  rates.atomicLatency = figure("atomic, latency");
  // Each step of the chase takes three instructions to make its address.
  rates.l1Latency = figure.less("L1, latency", 3 * rates.arithmeticLatency);
  rates.l2Latency = figure.less("L2, latency", 3 * rates.arithmeticLatency);
  rates.dramLatency = figure.less("DRAM, latency", 3 * rates.arithmeticLatency);
}

void setRoutines(const Figures &figure, Rates &rates) {
  const Figures ofReference(figure.reference);
  const double slowness = rates.doubleFloat / ofReference("double fma, throughput");
  const auto read = [&](const std::string &name, bool isDouble) {
    // On the reference a routine is bound by its issue slots; in double precision its pipe is a little busier.
    const double instructions = ofReference(name + ", throughput") * kIssuedLanes / 32 * (isDouble ? 0.75 : 1);
    return Rates::OfRoutine{instructions, figure(name + ", throughput", isDouble ? slowness : 1),
                            figure(name + ", latency")};
  };
  const auto at = [&](Routine routine) { return &rates.routines[static_cast<unsigned>(routine)]; };
  const Rates::OfRoutine whole = read("integer division", false),
                         rest = read("integer division by an invariant", false);
  *at(Routine::Reciprocal) = {whole.instructions - rest.instructions, std::max(whole.cycles - rest.cycles, 0.0),
                              std::max(whole.latency - rest.latency, 0.0)};
  *at(Routine::Quotient) = rest;
  *at(Routine::LongQuotient) = read("long division", false);
  Rates::OfRoutine *next = at(Routine::Divide);
  for (const auto [single, twice] : {std::pair{"float division", "double division"},
                                     {"sqrtf", "sqrt"},
                                     {"rsqrtf", "rsqrt"},
                                     {"expf", "exp"},
                                     {"tanhf", "tanh"},
                                     {"logf", "log"},
                                     {"sinf", "sin"},
                                     {"powf", "pow"}}) {
    *next++ = read(single, false);
    *next++ = read(twice, true);
  }
}

void setMemory(const Figures &figure, const Target &target, Rates &rates) {
  const Gpu &gpu = figure.gpu, &reference = figure.reference;
  constexpr double kSector = 32;
  const double size = static_cast<double>(gpu.processors) / reference.processors,
               bandwidth = gpu.gigabytesPerSecond / gpu.megahertz * reference.megahertz / reference.gigabytesPerSecond;
  rates.lineLookUp = gpu.processors / figure("L1, scattered sectors read a cycle", size);
  rates.sectorIn = kSector / figure("one SM, bytes read a cycle");
  rates.sectorOut = kSector / figure("one SM, bytes written a cycle");
  rates.dramBytes = figure("DRAM, bytes read a cycle", bandwidth);
  rates.l2SectorsRead = figure("L2, bytes read a cycle", size) / kSector;
  rates.l2SectorsWritten = figure("L2, bytes written a cycle", size) / kSector;
  rates.l2LinesRead = figure("L2, scattered sectors read a cycle", size);
  rates.l2LinesWritten = figure("L2, scattered sectors written a cycle", size);
  // DRAM moves 64 bytes at the least.
  rates.loneSector = 2;
  rates.scatteredSector = rates.dramBytes / kSector / figure("DRAM, scattered sectors read a cycle", bandwidth);
  rates.atomicSectors = 1 / figure("float atomic scattered, cycles a lane", 1 / size);
  rates.atomicTurns = 1 / figure("float atomic on a word for each warp, cycles a lane", 1 / size);
  rates.floatAtomicTurn = figure("float atomic on one word, cycles a lane");
  rates.integerAtomicTurn = figure("integer atomic on one word by index, cycles a lane");
  rates.atomicRequestTurn = figure("float atomic on one line, cycles a warp");
  rates.atomicStretchBytes =
      256 * sizeof(float) * figure("float atomic on 256 words, cycles a warp") / rates.atomicRequestTurn;
  // L1 keeps this much beside the most that shared memory may take.
  constexpr double kReservedKiB = 28;
  rates.l1Bytes = (target.ownL1KiB != 0 ? target.ownL1KiB : target.sharedKiB + kReservedKiB) * 1024;
  rates.cacheBytes = gpu.cacheMiB * (1 << 20);
}

void setHost(const Figures &figure, Rates &rates) {
  rates.launchInterval = figure("launch, microseconds");
  rates.synchronisation = figure.less("launch and wait, microseconds", rates.launchInterval);
  rates.copyBack = figure.less("launch and copy back, microseconds", rates.launchInterval);
  rates.copyIn = figure.less("copy in and launch, microseconds", rates.launchInterval);
  rates.allocation = figure.less("allocate and launch and free, microseconds", rates.launchInterval);
  rates.hostBytes = figure("pageable copy, bytes a microsecond");
}

} // namespace

Rates ratesOf(const Target &target) {
  const Figures figures(target.gpu);
  Rates rates{.isMeasured = !target.gpu.measured.empty(), .cyclesPerMicrosecond = target.gpu.megahertz};
  setPipes(figures, target, rates);
  setLatencies(figures, rates);
  setRoutines(figures, rates);
  setMemory(figures, target, rates);
  setHost(figures, rates);
  return rates;
}

} // namespace warplint
