// A counted loop whose iterations several threads can share.
//
// Guarantees: all that it carries from one iteration to another, in a variable or in memory, is one of its reductions,
// unless `carried` says otherwise. Nothing after it needs its counter or its temporaries.
#pragma once

#include "checks/facts/Dependences.h"
#include "checks/facts/Reductions.h"

#include <variant>

namespace warplint {

struct ParallelLoop : CountedLoop {
  enum class Obstacle : uint8_t { Uncounted, Leaves, Hidden, CarriesVariable };

  static std::variant<ParallelLoop, Obstacle> read(const clang::ForStmt &loop, llvm::ArrayRef<Overlap> overlaps,
                                                   Forms &forms);

  std::vector<Reduction> reductions;
  /// Whether it stores anything but those.
  bool stores = false;
  Carried carried = Carried::Nothing;
};

} // namespace warplint
