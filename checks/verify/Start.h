// Finds the first inputs of a search: small ones on which the old version is sound.
#pragma once

#include "checks/verify/Sizing.h"

namespace warplint::verify {

/// Sets `small` and `base`, and the scales if the program's own sizes are too large. Returns false if there is nothing
/// more to search: no input will do, or the first has shown a difference.
bool findStart(Sizing &sizing);

} // namespace warplint::verify
