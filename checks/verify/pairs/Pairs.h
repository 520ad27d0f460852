// Compares two versions of a unit, entry by entry.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/finding/Comparison.h"
#include "checks/target/Target.h"

namespace warplint::verify {

/// In the order of the new version. Places are each version's own. `wantsOnlyWitnesses` predicts no times, has a
/// smaller budget, and leaves out helpers and the kernels that nothing launches, of whose callers an edit may assume
/// much.
std::vector<Comparison> compareUnits(ParsedUnit &before, ParsedUnit &after, const Target &target,
                                     bool wantsOnlyWitnesses);

/// Of the one entry with that name, whatever its callers give it.
Comparison::Results compareEntry(ParsedUnit &before, ParsedUnit &after, const Target &target, llvm::StringRef name,
                                 bool wantsOnlyWitnesses);

} // namespace warplint::verify
