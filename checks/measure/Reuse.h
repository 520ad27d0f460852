// How much a warp asks of memory before it comes back to a sector: what a cache must hold for it to hit.
//
// Guarantees: the trips that were not run count in the distance, except those of a loop that holds both visits.
// Assumes: the requests come in the warp's order.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <vector>

namespace warplint {

class Reuse {
public:
  /// Takes a request of `sectors`, of which `sector` is one. Gives the distance, unless this is the first visit.
  std::optional<double> visit(int64_t sector, double sectors, double weight) {
    while (!lightest.empty() && lightest.back().weight >= weight)
      lightest.pop_back();
    asked += sectors * weight;
    lightest.push_back({asked, weight});
    const double before = std::exchange(visits[sector], asked);
    if (before == 0)
      return std::nullopt;
    // The lightest request in between has the weight of the loops around both.
    return (asked - before) / llvm::partition_point(lightest, [&](Mark mark) { return mark.asked < before; })->weight;
  }

private:
  struct Mark {
    double asked, weight;
  };

  double asked = 0;
  llvm::DenseMap<int64_t, double> visits;
  /// The requests that no lighter one has followed.
  std::vector<Mark> lightest;
};

} // namespace warplint
