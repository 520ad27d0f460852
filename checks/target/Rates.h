// How fast a GPU's units work, and how long they take to answer. All times are in cycles.
#pragma once

#include <array>
#include <cstdint>

namespace warplint {

struct Target;

/// Arithmetic that takes many instructions.
enum class Routine : uint8_t { // NOLINT(readability-enum-initial-value): most take two places.
  /// An integer divisor's reciprocal, which all divisions by it share; what is then left of one; and one in 64 bits.
  Reciprocal,
  Quotient,
  LongQuotient,
  // Each in single precision, and then in double.
  Divide,
  SquareRoot = Divide + 2,
  ReciprocalRoot = SquareRoot + 2,
  Exponential = ReciprocalRoot + 2,
  Hyperbolic = Exponential + 2,
  Logarithm = Hyperbolic + 2,
  Trigonometric = Logarithm + 2,
  Power = Trigonometric + 2,
  End = Power + 2,
};

struct Rates {
  /// Whether they are of this very kind of device.
  bool isMeasured = false;
  double cyclesPerMicrosecond = 0;

  // Of one multiprocessor, for one warp's instruction.
  double issue = 0, singleFloat = 0, integer = 0, doubleFloat = 0, special = 0, exchange = 0, barrier = 0, request = 0;
  /// Whether an integer becomes a `float` in the unit for special functions.
  bool convertsOnSpecial = false;
  /// The share of its peak that a unit keeps up.
  double sustained = 0;
  /// For each distinct address; for each line that a request looks up; for each sector from L2, and to it.
  double constantAddress = 0, lineLookUp = 0, sectorIn = 0, sectorOut = 0;
  /// A float atomic on shared memory is a loop around a compare-and-swap.
  /// Where a whole block meets at one word, most turns fail and are made again.
  double sharedFloatAtomic = 0, contendedFloatAtomic = 0;
  /// To fetch an instruction from L2, and how many the caches ahead of that hold.
  double fetch = 0, cachedInstructions = 0;
  /// To start a block.
  double blockStart = 0;
  /// Dense 16-bit multiply-adds in a cycle.
  double matrixProducts = 0;
  struct OfRoutine {
    /// The issue slots that it takes, all its cycles, and how long its result takes.
    double instructions = 0, cycles = 0, latency = 0;
  };
  std::array<OfRoutine, static_cast<unsigned>(Routine::End)> routines{};

  // Of the whole GPU, in a cycle.
  double dramBytes = 0, l2SectorsRead = 0, l2SectorsWritten = 0, l2LinesRead = 0, l2LinesWritten = 0, atomicSectors = 0;
  /// Updates that meet another lane's at one word, where each warp has a word of its own.
  double atomicTurns = 0;
  /// How many times its own bytes a sector costs in DRAM where its neighbours are not wanted.
  double loneSector = 0, scatteredSector = 0;
  /// Atomics on one word take turns. So do requests to one stretch of L2.
  double floatAtomicTurn = 0, integerAtomicTurn = 0, atomicRequestTurn = 0, atomicStretchBytes = 0;

  // Latencies.
  double arithmeticLatency = 0, doubleLatency = 0, specialLatency = 0, exchangeLatency = 0, sharedLatency = 0,
         barrierLatency = 0;
  double constantLatency = 0, l1Latency = 0, l2Latency = 0, dramLatency = 0, atomicLatency = 0;

  /// What L1 and shared memory hold together, and the last level of cache.
  double l1Bytes = 0, cacheBytes = 0;

  // On the host, in microseconds.
  /// What Nsight Compute gives for an empty kernel.
  double kernelOverhead = 2;
  /// From one launch to the next, and what each of these adds between two launches.
  double launchInterval = 0, synchronisation = 0, copyBack = 0, copyIn = 0, allocation = 0;
  /// What a large copy between pageable host memory and the device moves in a microsecond.
  double hostBytes = 0;
};

/// From the figures of the target's GPU. One that it lacks is the H100's, scaled by the vendors' peaks.
Rates ratesOf(const Target &target);

} // namespace warplint
