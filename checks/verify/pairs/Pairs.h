// Compares two versions of a unit, entry by entry.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/finding/Comparison.h"
#include "checks/target/Target.h"

namespace warplint::verify {

/// In the order of the new version. Places are each version's own.
std::vector<Comparison> compareUnits(ParsedUnit &before, ParsedUnit &after, const Target &target);

} // namespace warplint::verify
