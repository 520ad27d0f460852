// Multiplications of two loaded values in a loop, and how their operands are shared.
//
// Guarantees: gathered and not understood operands are left out.
// Assumes: a product's first executions show its pattern.
#pragma once

#include "checks/trace/Trace.h"

#include <map>

namespace warplint {

struct ProductObservation {
  SiteId loop = 0;
  /// Of the two loads.
  std::array<SiteId, 2> operands{};
  /// For all lanes.
  double multiplications = 0;
  unsigned operandBytes = 0;
  bool isInteger = false;
  /// Whether both operands come from shared memory, and whether either does.
  bool isTiled = false, isStaged = false;
  /// Whether the lanes all differ in both operands, as where they share one dot product.
  bool isAcrossLanes = false;
  /// Whether each operand is used again with other values of the other, as rows and columns are.
  bool isOuter = false;
  /// Whether two operands share some partners but not all, as the taps of a filter do.
  bool slides = false;
  /// The most products in a row that one sum takes, and whether a sum goes through some function on its way.
  unsigned longestSum = 0;
  bool isRecurrent = false;
  /// Whether a lane goes on to new values of the first, and of the second.
  std::array<bool, 2> advances{};
};

std::map<SiteId, ProductObservation> measureProducts(llvm::ArrayRef<Trace> traces);

} // namespace warplint
