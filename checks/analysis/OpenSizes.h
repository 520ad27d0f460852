// An open size is a range. This tells which end of it the evidence points to.
#pragma once

#include "checks/core/Check.h"
#include "checks/warp/explore/Explorer.h"

namespace warplint {

/// The free arguments that are small by their names, unless `large`, in which all were large, shows threads or blocks
/// spread along one.
Pins smallSizesOf(const Exploration &large, const Launch *launch);

/// Finds the part of an open size's range in which a finding holds, by judging the kernel at a few values.
class SizeLadder {
public:
  using Judge = llvm::function_ref<std::vector<Finding>(const Pins &)>;
  /// `small` are the sizes that are small by their names.
  SizeLadder(const Pins &small, Judge judge) : small(small), judge(judge) {}

  /// For a warning that rests on sizes of which nothing is known.
  void noteLeastSize(Diagnosis &finding, const Exploration &exploration);
  /// For one that does not hold at the small sizes' usual values, and so becomes a note.
  void restrictToLarge(Finding &finding, const Scenario &scenario);

private:
  /// The least rung from which it is a warning, with each of `arguments` at that rung.
  int64_t leastSizeFor(const Finding &finding, uint64_t arguments);

  const Pins &small;
  Judge judge;
  std::map<Pins, std::vector<Finding>> judged;
};

} // namespace warplint
