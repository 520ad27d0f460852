#include "checks/target/Rates.h"

namespace warplint {

Rates ratesOf(const Target &target) {
  Rates rates;
  const TypicalGpu &gpu = target.gpu, &measured = defaultTarget().gpu;
  if (gpu.name == measured.name)
    return rates;
  const auto clockOf = [](const TypicalGpu &own) { return own.laneTeraflops / own.processors / own.floatLanes; };
  const double clock = clockOf(gpu) / clockOf(measured),
               size = static_cast<double>(gpu.processors) / measured.processors;
  rates.isMeasured = false;
  rates.cyclesPerMicrosecond *= clock;
  rates.issue = static_cast<double>(target.warpSize) / gpu.floatLanes;
  rates.integer = std::max(rates.integer, rates.issue);
  rates.doubleFloat = rates.issue * target.fp64Slowdown;
  rates.matrixProducts *= gpu.matrixTeraflops / measured.matrixTeraflops / clock / size;
  rates.dramBytes *= gpu.gigabytesPerSecond / measured.gigabytesPerSecond / clock;
  for (double *rate :
       {&rates.l2SectorsRead, &rates.l2SectorsWritten, &rates.l2LinesRead, &rates.l2LinesWritten, &rates.atomicSectors})
    *rate *= size;
  // L1 keeps this much beside the most that shared memory may take.
  constexpr double kReservedKiB = 28;
  rates.l1Bytes = (target.ownL1KiB != 0 ? target.ownL1KiB : target.sharedKiB + kReservedKiB) * 1024;
  rates.cacheBytes = gpu.cacheMiB * (1 << 20);
  return rates;
}

} // namespace warplint
