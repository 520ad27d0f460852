// Whether a kernel can be judged with a placeholder for each type of a header that was not found.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// Whether it reaches an array of such a type, or a pointer to one, whose addresses need the type's size.
bool keepsUnknownTypeInMemory(const clang::FunctionDecl &kernel);
/// Whether some address is not understood, which a placeholder's value may be the cause of.
bool hasOpaqueAddress(const Exploration &exploration);

} // namespace warplint
