// Recipes make plans of steps. One picks its loops and its numbers from what the model saw, and leaves legality to the
// steps and the choice among its plans to the search.
#pragma once

#include "checks/recipes/Planner.h"

namespace warplint {

struct Recipe {
  /// The kernels that it is for.
  enum class Kind : uint8_t { Cuda, Offload, Any };

  void (*make)(Planner &);
  /// The findings that it cures. `Cause::None` stands for all of a check's.
  std::vector<std::pair<CheckId, Cause>> cures;
  /// Whether it is also worth timing on a kernel with no finding.
  bool needsNoFinding = false;
  Kind kind = Kind::Cuda;
  /// So many of its plans are timed, where the model cannot tell them apart.
  size_t mostTimed = 2;
};

/// Of two plans that gain alike, that of the earlier recipe is offered.
llvm::ArrayRef<Recipe> allRecipes();

namespace recipes {

// More threads for a loop.
void lanesForEachItem(Planner &planner);
void firstWarpSharesLoop(Planner &planner);
void blocksShareLoop(Planner &planner);

// Other launches.
void largerGrid(Planner &planner);
void smallerGrid(Planner &planner);
void otherBlocks(Planner &planner);
void otherTeam(Planner &planner);
void severalBlocksEach(Planner &planner);
void severalItemsEach(Planner &planner);
void interleavedThreads(Planner &planner);
void interleavedBlocks(Planner &planner);
void interleavedItems(Planner &planner);
void noIdleBlocks(Planner &planner);
void fewerRegisters(Planner &planner);

// Other accesses.
void swappedAxes(Planner &planner);
void gridStrideLoop(Planner &planner);
void tilesOfItems(Planner &planner);
void wideAccesses(Planner &planner);
void rowsInVectors(Planner &planner);
void alignedBuffers(Planner &planner);
void recordsTogether(Planner &planner);
void tableInGlobalMemory(Planner &planner);
void staticTables(Planner &planner);
void paddedTile(Planner &planner);
void swizzledArray(Planner &planner);
void tiledProduct(Planner &planner);
void productOnTensorCores(Planner &planner);

// Fewer accesses.
void distinctBuffers(Planner &planner);
void sumsInRegisters(Planner &planner);
void arraysInRegisters(Planner &planner);
void sumsAheadOfAtomics(Planner &planner);
void totalsOverBlocks(Planner &planner);
void privateTable(Planner &planner);
void unrolledLoads(Planner &planner);
void prefetchedLoads(Planner &planner);
void prefetchForLaterBlocks(Planner &planner);

// Cheaper instructions.
void floatConstants(Planner &planner);
void productsForPowers(Planner &planner);
void exponentialsForPowers(Planner &planner);
void reciprocalsForDivisions(Planner &planner);
void tableForTests(Planner &planner);
void nativeAtomic(Planner &planner);
void fastArithmetic(Planner &planner);
void knownSizes(Planner &planner);

// SYCL and OpenMP, whose launches and indices are not the user's text.
void swappedDimensions(Planner &planner);
void paddedAccessor(Planner &planner);
void exchangedLoops(Planner &planner);
void collapsedLoops(Planner &planner);

} // namespace recipes
} // namespace warplint
