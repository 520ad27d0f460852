// One run of Clang over a unit.
#pragma once

#include "driver/parse/Parser.h"
#include "driver/precompile/LeadingHeaders.h"

namespace warplint {

/// Preprocesses the unit.
PreamblePlan makePlan(const Job &job, Inputs &inputs);

/// Headers that are precompiled by a plan.
struct HeadStart {
  const PreamblePlan &plan;
  const LeadingHeaders &headers;
};

enum class Outcome : uint8_t {
  Used,
  /// The unit's directives are not those of the plan.
  WrongPlan,
  /// Clang could not go on; or, with a head start, there is an error that the order of the headers may have caused.
  Stopped
};

struct Ending {
  Outcome outcome = Outcome::Stopped;
  /// Why Clang could not go on.
  std::string fatal;
};

/// Calls `use` just if that is the outcome. `start` may be null.
Ending parseFrom(const HeadStart *start, const Job &job, Inputs &inputs, llvm::function_ref<void(ParsedUnit &)> use);

} // namespace warplint
