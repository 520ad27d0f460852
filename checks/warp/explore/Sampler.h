// Makes scenarios from a launch.
//
// Guarantees: a scenario's block is legal, and the host's conditions hold in it as far as a search finds values for
// them. Assumes: an unknown integer is a size, and an unknown pointer is aligned as an allocation is.
#pragma once

#include "checks/launch/KernelHints.h"
#include "checks/launch/Language.h"
#include "checks/launch/Launch.h"
#include "checks/warp/explore/Solver.h"
#include "checks/warp/run/Scenario.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint {

/// What an unknown size is taken to be, in the first sample.
constexpr int64_t kSampledSize = 2048;
/// About how many trips the model gives a loop that data ends.
constexpr double kAssumedTrips = 24;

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
  /// `usual` gives the free arguments that are small by their names.
  Sampler(const KernelEntry &entry, const Launch *given, const KernelHints &hints, std::optional<Dim3> fallbackBlock,
          const Pins &usual = {});

  /// Sample 0 has round sizes and sample 1 awkward ones. `shape` fills the block's open dimensions.
  Scenario sample(unsigned index, const Dim3 &shape, const Pins &pins, Sizing sizing = {}) const;
  /// The block's dimensions, with 0 for each that is not known.
  Dim3 knownBlock() const;
  bool isBlockGiven() const { return !launch.block.empty(); }
  bool hasSampledArguments() const;
  /// One bit for each argument that has an unknown in common with the grid.
  uint64_t argumentsOfGrid() const;
  /// Takes the arguments in `mask` as counts of all of the grid's work, which must be far larger than the grid.
  bool treatAsTotals(uint64_t mask);

private:
  using Values = Solver::Values;

  /// Fixes one kind of unknowns at their defaults, unless the launch is not made under them. Gives the terms that have
  /// so become constants.
  std::vector<TermId> takeDefaults(bool Term::*isTaken);
  /// An option that only sets the number of blocks or threads is left at its default.
  void takeDefaultShape();
  void bindArguments(const KernelEntry &entry, const KernelHints &hints);
  /// A grid of which nothing is known but that it has three numbers is no better than none.
  void dropOpaqueGrid();
  Ground groundOf(unsigned argument, const Values &values, const Values &unconditioned, const Pins &pins) const;
  Values plausibleValues(unsigned index, Sizing sizing) const;
  void fitBlock(Values &values, const Dim3 &shape, llvm::SmallBitVector &fixed) const;
  /// No real sizes make a product that its type cannot hold.
  void shrinkOverflows(Values &values, const llvm::SmallBitVector &fixed) const;
  void satisfyConditions(Values &values, const llvm::SmallBitVector &fixed) const;
  std::vector<TermId> unknownsOf(TermId term) const;

  Launch launch;
  /// How many of the launch's conditions are the host's own; the rest are wishes.
  size_t hostConditions;
  Uploads uploads;
  std::vector<Argument> arguments;
  std::vector<TermId> argumentTerms;
  /// The terms that the script has made constants of.
  llvm::DenseSet<TermId> scripted;
  llvm::DenseSet<TermId> totals;
  llvm::DenseMap<TermId, int64_t> usualValues;
  mutable Solver solver;
};

} // namespace warplint
