// One run of Clang's parser over a unit.
#pragma once

#include "driver/unit/LeadingHeaders.h"
#include "driver/unit/Parser.h"

namespace warplint {

/// What a parse starts from. All of it may be missing.
struct Start {
  const Plan *plan = nullptr;
  const Preamble *preamble = nullptr;
  const LeadingHeaders *leading = nullptr;
  Checkpoint *checkpoint = nullptr;
  /// If set, the unit is first preprocessed, which gives its plan. It is then parsed, pruned, only if this says so.
  llvm::function_ref<bool(Plan)> goesOnWith;
};

enum class Outcome : uint8_t { Stopped, WrongPlan, PrunedTooMuch, Used };

struct Ending {
  Outcome outcome;
  /// Why Clang stopped, if it did.
  std::string fatal;
};

Ending parseFrom(const Start &start, const Job &job, const std::vector<std::string> &command,
                 llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk, llvm::function_ref<void(ParsedUnit &)> use);

} // namespace warplint
