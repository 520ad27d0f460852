// How fast a GPU's units work, and how long they take to answer. All times are in cycles.
#pragma once

#include "checks/target/Target.h"

namespace warplint {

/// The defaults are an H100's, from `benchmark/rates.cu`, whose output is `benchmark/h100.csv`.
struct Rates {
  bool isMeasured = true;
  double cyclesPerMicrosecond = 1980;

  // Of one multiprocessor, for one warp's instruction.
  double issue = 0.25, integer = 0.5, doubleFloat = 0.5, special = 2, exchange = 1, barrier = 2.4;
  /// For each distinct address; for each line that a request looks up; for each sector from L2, and to it.
  double constantAddress = 2, lineLookUp = 0.44, sectorIn = 0.35, sectorOut = 0.5;
  /// A float atomic on shared memory is a loop around a compare-and-swap.
  /// Where a whole block meets at one word, most turns fail and are made again.
  double sharedFloatAtomic = 3.3, contendedFloatAtomic = 552.0 / 32;
  /// To start a block.
  double blockStart = 159;
  /// Dense 16-bit multiply-adds in a cycle.
  double matrixProducts = 946 * 2;

  // Of the whole GPU, in a cycle.
  double dramBytes = 1562, l2SectorsRead = 112, l2SectorsWritten = 62, l2LinesRead = 66, l2LinesWritten = 32,
         atomicSectors = 36;
  /// How many times its own bytes a sector costs in DRAM where its neighbours are not wanted.
  double loneSector = 2, scatteredSector = 3;
  /// Atomics on one word take turns. So do requests to one stretch of L2.
  double floatAtomicTurn = 3.5, integerAtomicTurn = 1.5, atomicRequestTurn = 4.8, atomicStretchBytes = 512;

  // Latencies.
  double arithmeticLatency = 4.8, doubleLatency = 8.4, specialLatency = 22, exchangeLatency = 24, sharedLatency = 29,
         barrierLatency = 15;
  double constantLatency = 12, l1Latency = 39, l2Latency = 298, dramLatency = 710, atomicLatency = 330;

  /// What L1 and shared memory hold together, and the last level of cache.
  double l1Bytes = 256 << 10, cacheBytes = 50 << 20;

  // On the host, in microseconds.
  /// What Nsight Compute gives for an empty kernel.
  double kernelOverhead = 2;
  /// From one launch to the next, and what each of these adds between two launches.
  double launchInterval = 4.4, synchronisation = 5.6, copyBack = 9.5, copyIn = 6.8, allocation = 90;
  /// What a large copy between pageable host memory and the device moves in a microsecond.
  double hostBytes = 9927;
};

/// Any other GPU gets its vendor's nominal peaks, at the shares of them and with the latencies that the H100 has.
Rates ratesOf(const Target &target);

} // namespace warplint
