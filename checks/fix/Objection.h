// Why the trial refuses an edit.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace warplint {

enum class Objection : uint8_t {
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

inline llvm::StringRef messageOf(Objection objection) {
  switch (objection) {
  case Objection::DoesNotCompile: return "it does not compile";
  case Objection::UnreadCode: return "a part of the kernel did not compile, or is called through a pointer";
  case Objection::NotFaster: return "the model does not find it faster";
  case Objection::OtherLaunch: return "the edited launch is not the one that was meant";
  case Objection::LaunchLimit: return "the launch may pass a limit of the kernel's or the GPU's";
  case Objection::TooManyVariants: return "the kernel has too many instances and launches to try";
  case Objection::Untried: return "no small launch of it could be run and compared";
  case Objection::Unreached: return "no small launch reached all of the kernel";
  case Objection::ChangesResults: return "it changes the results";
  }
  return "";
}

} // namespace warplint
