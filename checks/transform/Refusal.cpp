#include "checks/transform/Refusal.h"

namespace warplint {

llvm::StringRef messageOf(Refusal refusal) {
  using enum Refusal;
  switch (refusal) {
  case UneditableText: return "the text to change is in a macro or in a library";
  case OtherBuilds: return "a build with other macros may have other code there";
  case DroppedArm: return "an `if constexpr` hides a part of the kernel";
  case UnseenLaunch: return "not every launch of the kernel was read";
  case UnseenCaller: return "other code calls the helper too";
  case InstancesDiffer: return "the template's instances would need different edits";
  case UnknownType: return "a type has no name that holds for every instance";
  case AlreadyMade: return "it has been made already";
  case OtherForm: return "the code is of another form";
  case UncountedLoop: return "the loop does not count up to a fixed bound";
  case LeavesLoop: return "the code can leave early";
  case HiddenEffects: return "the code prints, waits for other threads, or does what cannot be seen";
  case CarriedInVariable: return "a variable passes from one iteration to the next, and is no sum";
  case CarriedInMemory: return "an iteration may touch what another one stores";
  case ThreadsCooperate: return "the threads work together, through memory, barriers or warp functions";
  case KnowsItsPlace: return "it matters to a thread where in the launch it is";
  case Unguarded: return "no guard turns away the threads past the last item";
  case BlockShape: return "a launch has blocks that do not suit it";
  case RepeatedStore: return "a store would be made by several threads";
  case NoShuffles: return "the code may be built for an AMD GPU, whose masks have 64 bits";
  case Overlap: return "the memory may be reached in another way too";
  case IrregularUse: return "a use of the array depends on its layout";
  case SharedLimit: return "the block has too little shared memory left";
  case OutOfRange: return "a value may not fit the narrower type";
  case InHelper: return "the call is in another function, or in a template";
  case ResultIsUsed: return "the call's statement does more than check its result";
  case NeedsWait: return "other code in the loop may need the wait";
  case ChangesInLoop: return "an argument may change from one round to the next";
  case WorkBetween: return "other code stands between the launches";
  case OthersElement: return "a thread may need what another thread of an earlier launch leaves";
  case DoesNotCompile: return "it does not compile";
  case UnreadCode: return "a part of the kernel did not compile, or is called through a pointer";
  case NotFaster: return "the model does not find it faster";
  case OtherLaunch: return "the edited launch is not the one that was meant";
  case LaunchLimit: return "the launch may pass a limit of the kernel's or the GPU's";
  case TooManyVariants: return "the kernel has too many instances and launches to try";
  case Untried: return "no small launch of it could be run and compared";
  case Unreached: return "no small launch reached all of the kernel";
  case ChangesResults: return "it changes the results";
  }
  return "";
}

} // namespace warplint
