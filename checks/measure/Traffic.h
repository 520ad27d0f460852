// Counts sectors and wavefronts for a block's requests, and what they move between the caches.
//
// Guarantees: a request whose addresses or lanes are not understood adds to no ratio.
// Assumes: the trips and the warps that were not run go on as those that were.
#pragma once

#include "checks/measure/Measures.h"
#include "checks/measure/Requests.h"
#include "checks/measure/Reuse.h"
#include "checks/target/MemoryRules.h"
#include "checks/target/Rates.h"

namespace warplint {

class Traffic {
public:
  explicit Traffic(const Target &target) : target(target), rates(target.rates) {}

  /// Takes one warp's requests, already merged.
  void add(llvm::ArrayRef<Request> requests, Measures &measures);
  /// Sets every access's flows, now that it is known which bytes of each sector the block used.
  void finish(Measures &measures) const;

private:
  /// What the flows need beyond the observation.
  struct Tally {
    double lines = 0, idealLines = 0, wavefronts = 0, turns = 0;
    /// Requests that a warp must wait for; sectors that it comes back to, and their distances' logarithms.
    double misses = 0, revisited = 0, distances = 0;
    /// The bytes that the requests that are not understood ask for.
    double otherBytes = 0;
    /// Bytes that no earlier request of the block touched.
    double freshBytes = 0;
    double runs = 0, steps = 0;
    /// Stores that come right before or after one beside them.
    double bursts = 0;
    llvm::SmallVector<int64_t, 0> lastAddresses;
    double lastWeight = 0;
    /// The sectors of the worst request.
    llvm::SmallVector<int64_t> sectors;
  };

  void count(const Request &request, SiteId site, double weight, AccessObservation &access);
  AccessObservation::Example countGlobal(const Request &request, const WarpRequest &warp, double weight,
                                         AccessObservation &access, Tally &tally);
  void noteWait(const Request &request, int64_t moved, double weight, double sectors, Tally &tally);
  void setGlobalFlows(AccessObservation &access, const Tally &tally) const;
  /// Notes the bytes that a request would go on to touch in `trips` more trips of `step` bytes.
  void foresee(const WarpRequest &request, int64_t step, int64_t trips);
  double usedShare(const AccessObservation &access, const Tally &tally) const;

  const Target &target;
  const Rates &rates;
  /// Of the current warp's first lane.
  Reuse reuse;
  std::map<SiteId, Tally> tallies;
  /// The bytes touched in each sector, for loads and for stores.
  std::array<llvm::DenseMap<int64_t, uint32_t>, 2> touched;
  /// The same for the trips of a loop that were not run.
  llvm::DenseMap<int64_t, uint32_t> foreseen;
};

} // namespace warplint
