#pragma once

#include "checks/ast/ParsedUnit.h"

namespace warplint {

/// Declarations that make a placeholder of each type, and each name in a namespace, that a missing header would have
/// declared. Empty if there is none.
std::string placeholdersFor(const ParsedUnit &unit);

} // namespace warplint
