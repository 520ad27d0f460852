#include "checks/recipes/Recipes.h"

namespace warplint {

llvm::ArrayRef<Recipe> allRecipes() {
  using namespace recipes;
  using enum CheckId;
  using enum Cause;
  using Kind = Recipe::Kind;
  static const std::vector<Recipe> all{
      {swappedAxes, {{UncoalescedAccess, SwappedAxes}}},
      {gridStrideLoop, {{UncoalescedAccess, PerThreadChunk}}},
      {distinctBuffers, {{RedundantAccess, Alias}, {RedundantAccess, State}, {SerialWork, WaitingLoads}}, true},
      {sumsInRegisters, {{RedundantAccess, Alias}, {RedundantAccess, State}, {SerialWork, FewThreads}}},
      {staticTables, {{LocalMemory, Table}}, true},
      {arraysInRegisters, {{LocalMemory, None}}},
      {largerGrid, {{LowOccupancy, SmallGrid}, {LowOccupancy, FewWarps}}, true},
      {lanesForEachItem,
       {{UncoalescedAccess, ThreadPerRow}, {UncoalescedAccess, PerThreadChunk}, {SerialWork, FewThreads}},
       true},
      {blocksShareLoop, {{SerialWork, FewThreads}, {LowOccupancy, SmallGrid}}, true},
      {firstWarpSharesLoop, {{SerialWork, IdleThreads}}},
      {tiledProduct, {{TensorCoreUnused, Naive}, {UncoalescedAccess, ThreadPerRow}}, true},
      {productOnTensorCores, {{TensorCoreUnused, None}}, true},
      {otherBlocks, {{LowOccupancy, SmallGrid}, {LowOccupancy, PartialWarp}, {LowOccupancy, ShortBlocks}}, true},
      {noIdleBlocks, {{LowOccupancy, IdleBlocks}}},
      {wideAccesses, {{NarrowAccess, None}}, true},
      {alignedBuffers, {{UncoalescedAccess, None}}},
      {rowsInVectors, {{UncoalescedAccess, ThreadPerRow}, {UncoalescedAccess, PerThreadChunk}}, true},
      {recordsTogether,
       {{UncoalescedAccess, ArrayOfStructs}, {UncoalescedAccess, PerThreadChunk}, {UncoalescedAccess, ThreadPerRow}},
       true},
      {tilesOfItems, {{UncoalescedAccess, SwappedAxes}, {UncoalescedAccess, Column}}},
      {tableInGlobalMemory, {{UncoalescedAccess, ConstantTable}}},
      {paddedTile, {{BankConflict, None}}, false, Kind::Any},
      {swizzledArray, {{BankConflict, Stride}}},
      {privateTable, {{ContendedAtomic, None}}, true},
      {sumsAheadOfAtomics, {{ContendedAtomic, None}}, true},
      {severalItemsEach, {}, true},
      {smallerGrid, {{LowOccupancy, ShortBlocks}, {ContendedAtomic, None}}, true},
      {totalsOverBlocks, {{ContendedAtomic, None}}, true},
      {severalBlocksEach, {{LowOccupancy, ShortBlocks}}, true},
      {interleavedThreads, {}, true},
      {interleavedBlocks, {}, true},
      {interleavedItems, {}, true, Kind::Cuda, 4},
      {otherTeam, {}, true},
      {unrolledLoads, {{SerialWork, IdleThreads}}, true},
      {prefetchedLoads, {}, true},
      {prefetchForLaterBlocks, {}, true},
      {fewerRegisters, {}, true},
      {floatConstants, {{DoublePrecision, None}}, false, Kind::Any},
      {productsForPowers, {{CostlyMath, Power}}, false, Kind::Any},
      {exponentialsForPowers, {{CostlyMath, Power}}},
      {reciprocalsForDivisions, {{CostlyMath, Divisor}}, false, Kind::Any},
      {tableForTests, {{DivergentBranch, Tree}}},
      {nativeAtomic, {{EmulatedAtomic, None}}},
      {fastArithmetic, {}, true},
      {knownSizes, {{IntegerDivision, None}, {LocalMemory, None}}, true},
      {swappedDimensions, {{UncoalescedAccess, None}}, false, Kind::Offload},
      {exchangedLoops, {{UncoalescedAccess, None}}, false, Kind::Offload},
      {collapsedLoops, {{UncoalescedAccess, None}}, false, Kind::Offload},
      {paddedAccessor, {{BankConflict, None}}, false, Kind::Offload},
  };
  return all;
}

} // namespace warplint
