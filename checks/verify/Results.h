// Compares what two runs left in the memory that outlives them.
#pragma once

#include "checks/verify/run/Machine.h"

namespace warplint::verify {

struct Mismatch {
  std::string element;
  std::array<std::string, 2> values;
  std::array<PlaceId, 2> places;
  /// Where the new value became undefined, if it is.
  std::optional<PlaceId> poisonedAt;
  /// Whether rounding could explain it, had the two been equal over the reals in a way that residues do not show.
  bool isNear = false;
};

struct Agreement {
  /// The elements that one run or both stored; in a sample, both.
  int64_t compared = 0;
  /// In a sample, those that only one did.
  int64_t unmatched = 0;
  /// Whether those that agree do so bit for bit.
  bool isExact = true;
  /// The clearest in each buffer.
  std::map<unsigned, Mismatch> mismatches;
  /// An element that is equal over the reals, but has been rounded far off.
  std::optional<Mismatch> drift;
};

Agreement compareResults(Interface &interface, Machine &first, Machine &second);

/// A hash of what was stored in these buffers, which stays the same if their elements are all moved alike.
uint64_t hashInAnyOrder(Interface &interface, Machine &machine, const std::set<unsigned> &buffers);

} // namespace warplint::verify
