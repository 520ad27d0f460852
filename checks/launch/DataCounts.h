// What the model saw of a launch on the program's own data. It holds counts, and none of the data.
#pragma once

#include <llvm/Support/JSON.h>

#include <map>
#include <string>
#include <vector>

namespace warplint {

/// An allocation or a variable in a capture.
struct CapturedRegion {
  int64_t address = 0;
  std::string file, symbol;
};

/// Sites go by a hash of their words and of the calls that lead to them.
struct DataCounts {
  /// For a statement: how often a block's warps run it.
  enum OfStatement : uint8_t { Executions, kOfStatement };
  /// For a branch or a loop: the share of the instructions that it wastes, and of its executions that split a warp.
  enum OfBranch : uint8_t { Idle, Splits, kOfBranch };
  /// For an access: each for one request, but for the bytes that all blocks reach.
  enum OfAccess : uint8_t { Actual, Ideal, Wavefronts, Sectors, Lines, Distinct, Misses, Turns, Footprint, kOfAccess };
  using BySite = std::map<std::string, std::vector<double>>;

  /// The work of the slowest block, over the mean one's.
  double slowest = 1;
  BySite statements, branches, accesses;
};

/// JSON on one line, with four digits for each number.
std::string toText(const DataCounts &counts);
bool fromJSON(const llvm::json::Value &json, DataCounts &counts, llvm::json::Path path);

} // namespace warplint
