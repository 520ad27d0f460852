// Values for free arguments that would take a kernel down arms that no run has reached.
//
// Guarantees: a wish flips the comparison that it was made from, in every lane.
// Assumes: the other side of that comparison does not change with the argument.
#pragma once

#include "checks/trace/Trace.h"

#include <set>

namespace warplint {

struct Wish {
  SiteId site;
  unsigned arm;
  unsigned argument;
  int64_t number;

  auto operator<=>(const Wish &) const = default;
};

/// The first that can be granted for each arm.
std::set<Wish> wishesOf(llvm::ArrayRef<Trace> traces);

} // namespace warplint
