// Why an edit is not offered.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace warplint {

/// A step throws one where it cannot show that it is legal.
enum class Refusal : uint8_t {
  // The text.
  UneditableText,
  OtherBuilds,
  DroppedArm,
  UnseenLaunch,
  UnseenCaller,
  InstancesDiffer,
  UnknownType,
  AlreadyMade,
  OtherForm,
  // The kernel.
  UncountedLoop,
  LeavesLoop,
  HiddenEffects,
  CarriedInVariable,
  CarriedInMemory,
  ThreadsCooperate,
  KnowsItsPlace,
  Unguarded,
  BlockShape,
  RepeatedStore,
  NoShuffles,
  Overlap,
  IrregularUse,
  SharedLimit,
  OutOfRange,
  // The host.
  InHelper,
  ResultIsUsed,
  NeedsWait,
  ChangesInLoop,
  WorkBetween,
  OthersElement,
  // The trial.
  DoesNotCompile,
  UnreadCode,
  NotFaster,
  OtherLaunch,
  LaunchLimit,
  TooManyVariants,
  Untried,
  Unreached,
  ChangesResults,
};

llvm::StringRef messageOf(Refusal refusal);

inline void require(bool holds, Refusal otherwise) {
  if (!holds)
    throw otherwise;
}

} // namespace warplint
