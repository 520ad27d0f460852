// One choice for all that a kernel's source leaves open.
//
// Guarantees: nothing; it is a plain value.
// Assumes: the block has from 1 to 1024 threads, and `blockIndex` lies in the grid.
#pragma once

#include "checks/launch/KernelHints.h"
#include "checks/warp/value/Value.h"

#include <clang/AST/Type.h>

#include <map>

namespace warplint {

/// Why an argument has its value, from the strongest evidence to none.
enum class Ground : uint8_t { Recording, Config, HostCode, Script, Default, Condition, Formula, Name, Reach, None };

/// A scalar in the kernel's inputs.
struct Argument {
  unsigned parameter;
  int64_t offset;
  clang::QualType type;
  std::string name;
  /// For a pointer, how far it is from the start of its allocation.
  int64_t number = 0;
  bool sampled = false;
  /// Whether the host leaves it free to take any value.
  bool free = false;
  bool isNull = false;
  /// It points into shared memory, whatever the parameter that holds it does.
  bool isLocal = false;
  /// It is the stride of a tensor's last axis, which nothing gives and is taken to be 1.
  bool isPresumed = false;
  Ground ground = Ground::None;
  /// The least value that the host's code lets a size have.
  double least = 0;
};

/// Values for open arguments, by their index in `Scenario::arguments`. For a formula, that of its first unknown.
using Pins = std::map<unsigned, int64_t>;

/// Lays a shared array out with `bytes` between its rows.
struct Padding {
  RegionId region = kNoRegion;
  int64_t rowBytes = 0, bytes = 0;
};

struct Scenario {
  Dim3 grid{}, block{}, blockIndex{};
  bool blockSampled = false;
  std::vector<Argument> arguments;
  /// Dynamic shared memory, where the launch shows it.
  std::optional<int64_t> sharedBytes;
  bool isGridGiven = false, gridSampled = false;
  /// Whether no values were found that meet all of the host's conditions.
  bool breaksCondition = false;
  /// Whether one of those is a constant, or says what a formula equals, as the `case` that chose an instance does.
  bool missesDispatch = false;
  /// Whether some sizes are those that the project's script runs the program with.
  bool isAsScripted = false;
  /// What the sampler was asked for.
  unsigned sample = 0;
  Pins pins;
  Padding padding;
  Uploads uploads;

  int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
  int64_t threads() const { return block[0] * block[1] * block[2]; }
};

} // namespace warplint
