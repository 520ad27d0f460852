// A counted loop whose iterations several threads can share.
//
// Guarantees: all that it carries from one iteration to another, in a variable or in memory, is one of its reductions
// or running sums, unless `carried` says otherwise. Nothing after it needs its counter or its temporaries.
#pragma once

#include "checks/facts/Dependences.h"
#include "checks/facts/Reductions.h"
#include "checks/facts/RunningSums.h"

#include <variant>

namespace warplint {

/// Who is to share a loop. Only the lanes of a warp can pass a running sum on.
enum class Sharers : uint8_t { Any, Lanes };

struct ParallelLoop : CountedLoop {
  enum class Obstacle : uint8_t { Uncounted, Leaves, Hidden, CarriesVariable };

  static std::variant<ParallelLoop, Obstacle> read(const clang::ForStmt &loop, llvm::ArrayRef<Overlap> overlaps,
                                                   Forms &forms, Sharers sharers = Sharers::Any);

  std::vector<Reduction> reductions;
  std::vector<RunningSum> runningSums;
  /// Whether it stores to memory.
  bool stores = false;
  Carried carried = Carried::Nothing;
};

} // namespace warplint
