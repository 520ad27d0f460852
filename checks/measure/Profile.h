// The first stage of the time model: what one block asks of the hardware, site by site, and how many blocks there are.
//
// Guarantees: the later stages read nothing else, so that a cure is only a changed profile. Its instructions can be
// held to `inst_executed`.
// Assumes: what it is made from outlives it.
#pragma once

#include "checks/measure/Latency.h"
#include "checks/measure/Spans.h"

namespace warplint {

/// What a few warps of other blocks show of the whole grid.
struct GridSample {
  /// The work of the mean block and of the slowest, over the sampled block's.
  double mean = 1, slowest = 1;
  /// How far each site reaches.
  std::map<SiteId, Span> spans;
};

struct LaunchShape {
  Dim3 grid{1, 1, 1};
  int64_t threads = 1, sharedBytes = 0;
  /// For each thread; 0 to estimate them.
  int64_t registers = 0;
  /// The grid's size comes at run time, and is taken to keep the GPU busy.
  bool isOpen = false;
  /// So does the block's, and with it how many blocks there are to start.
  bool isBlockOpen = false;
};

/// One site's accesses.
struct Transfer {
  const AccessObservation *seen;
  Flow flow;
  double requests;
  /// The share that becomes instructions, and the share that goes on to L2.
  double issuedShare = 1, sentShare = 1;
  /// For an atomic: whether threads sum their updates to one address ahead of it.
  bool isSummed = false;
};

struct Profile {
  Profile(llvm::ArrayRef<Trace> traces, const Measures &measures, const GridSample &sample, const LaunchShape &shape,
          const Target &target);

  SiteTiming &timingOf(SiteId site);
  double scaleOf(SiteId site) const { return scales.lookup_or(site, 1); }
  double warps() const { return std::ceil(static_cast<double>(shape.threads) / target.warpSize); }

  llvm::ArrayRef<Trace> traces;
  const Measures &measures;
  const GridSample &sample;
  LaunchShape shape;
  const Target &target;

  std::map<SiteId, Demand> work;
  std::map<SiteId, Transfer> transfers;
  std::vector<SiteTiming> timings;
  /// A warp executes a site this many times as often as in the traces.
  llvm::DenseMap<SiteId, double> scales;

  // How the traces' block relates to those that are launched.
  /// There are this many times the threads, in blocks of this many times the size, and this share of them starts.
  double threadFactor = 1, blockFactor = 1, startedShare = 1;
  /// Each instruction is run by this many times the warps, unless its site has a number of its own.
  double repeats = 1;
  llvm::DenseMap<SiteId, double> repeatsOfSites;
  /// The shares of the instructions that are left, and of a warp's chain besides.
  double issuedShare = 1, chainShare = 1;
};

} // namespace warplint
