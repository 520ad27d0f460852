// One choice for all that a kernel's source leaves open, and the sampler that makes such choices.
#pragma once

#include "checks/ast/Types.h"
#include "checks/launch/KernelHints.h"
#include "checks/launch/Launch.h"
#include "checks/warp/Value.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint {

/// A scalar in the kernel's parameters.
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
};

/// What an unknown size is taken to be, in the first sample.
constexpr int64_t kSampledSize = 2048;

/// Values for free arguments, by their index in `Scenario::arguments`.
using Pins = std::map<unsigned, int64_t>;

/// Bytes added to each row of a shared array.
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
  /// What the sampler was asked for.
  unsigned sample = 0;
  Pins pins;

  /// Fixes on trial. The axes are those of `threadIdx.x` and `threadIdx.y`, in a square block.
  Padding padding;
  bool swapsAxes = false;

  int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
  int64_t threads() const { return block[0] * block[1] * block[2]; }
  Witness witness(const clang::ASTContext &context) const;
};

/// Gives the unknowns a real problem's sizes.
struct Sizing {
  /// For those behind the grid and behind `arguments`; 0 leaves them as they are sampled.
  int64_t grown = 0;
  /// One bit for each of `Scenario::arguments`.
  uint64_t arguments = 0;
  /// The same for all others. A count of the whole grid's work gets its cube.
  int64_t rest = 0;
};

class Sampler {
public:
  /// `given` may be null. `fallbackBlock` stands in where the block's shape is not known.
  Sampler(const clang::FunctionDecl &kernel, const Launch *given, const KernelHints &hints,
          std::optional<Dim3> fallbackBlock);

  /// Sample 0 has round sizes and sample 1 awkward ones. `shape` fills the block's open dimensions.
  Scenario sample(unsigned index, const Dim3 &shape, const Pins &pins, Sizing sizing = {}) const;

  /// The block's dimensions, with 0 for each that is not known.
  Dim3 knownBlock() const;
  bool isBlockGiven() const { return !launch.block.empty(); }
  bool hasSampledArguments() const;
  /// Takes the arguments in `mask` as counts of all of the grid's work, which must be far larger than the grid.
  bool treatAsTotals(uint64_t mask);

private:
  using Values = std::vector<int64_t>;

  void bindArguments(const clang::FunctionDecl &kernel, const KernelHints &hints);
  void fitBlock(Values &values, const Dim3 &shape, llvm::SmallBitVector &fixed) const;
  void satisfyConditions(Values &values, const llvm::SmallBitVector &fixed) const;
  std::vector<TermId> unknownsOf(TermId term) const;

  Launch launch;
  std::vector<Argument> arguments;
  std::vector<TermId> argumentTerms;
  llvm::DenseSet<TermId> totals;
};

} // namespace warplint
