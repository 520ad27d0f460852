// The sizes that a kernel's launches share, for a faster path in which the compiler knows them.
#pragma once

#include "checks/recipes/Planner.h"

namespace warplint::recipes {

struct UsualSizes {
  /// Those behind its divisors, its strides, its loops' bounds and its block, and behind `count` unless that is null.
  static UsualSizes of(const Planner &planner, const clang::Expr *count = nullptr);

  bool empty() const { return names.empty(); }
  std::string action() const { return "add a faster path for the usual " + llvm::join(names, ", "); }
  void specialise(Draft &draft) const { steps::specialise(draft, values, block); }

  std::vector<steps::UsualValue> values;
  Dim3 block{};
  Lines names;
};

} // namespace warplint::recipes
