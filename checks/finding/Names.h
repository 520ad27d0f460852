// The checks and the causes of findings, and their names in JSON and in configs.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace warplint {

enum class CheckId : uint8_t {
  UncoalescedAccess,
  BankConflict,
  DivergentBranch,
  DivergentLoop,
  DivergentBarrier,
  PointerChasing,
  TensorCoreLayout,
  TensorCorePrecision,
  TensorCoreUnused,
  DoublePrecision,
  LocalMemory,
  LowOccupancy,
  SerialWork,
  ContendedAtomic,
  RedundantAccess,
  NarrowAccess,
  HostStall,
  UnfusedLaunches,
  SharedRace,
  IntegerDivision,
  EmulatedAtomic,
  CostlyMath,
  /// No check: how review formats show code that was not read.
  NotAnalysed,
};

/// Several checks may share one.
enum class Cause : uint8_t {
  None,
  Gather,
  ThreadPerRow,
  PerThreadChunk,
  ArrayOfStructs,
  SwappedAxes,
  ShortRows,
  Column,
  Data,
  Stride,
  InterleavedGuard,
  ThreadIndex,
  Shuffle,
  Barrier,
  Pointer,
  Index,
  Target,
  Pitch,
  Alignment,
  Transposes,
  Channels,
  Nchw,
  TensorMap,
  Pedantic,
  Fp32,
  MathType,
  Tensorrt,
  Tiled,
  Naive,
  Constant,
  Stack,
  Selects,
  Table,
  PartialWarp,
  SharedMemory,
  SmallGrid,
  FewWarps,
  IdleBlocks,
  ShortBlocks,
  Registers,
  ConstantTable,
  FewThreads,
  IdleThreads,
  WaitingLoads,
  SameAddress,
  Alias,
  State,
  Elements,
  Synchronisation,
  SmallCopy,
  Allocation,
  Temporary,
  LaunchPerRow,
  Map,
  Tree,
  RepeatedWalk,
  Chain,
  Divisor,
  SwapLoop,
  Power,
  Overlap,
};

llvm::StringRef nameOf(CheckId check);
llvm::StringRef nameOf(Cause cause);
/// In the order of `CheckId`, without `NotAnalysed`.
llvm::ArrayRef<llvm::StringRef> checkNames();
std::optional<CheckId> checkNamed(llvm::StringRef name);
std::optional<Cause> causeNamed(llvm::StringRef name);

} // namespace warplint
