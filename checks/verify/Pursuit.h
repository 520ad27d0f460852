// Looks for inputs that bring about the outcomes which no run has seen.
#pragma once

#include "checks/verify/Sizing.h"

namespace warplint::verify {

void pursueGoals(Sizing &sizing);

} // namespace warplint::verify
