// An open size is a range. This tells which end of it the evidence points to.
#pragma once

#include "checks/warp/explore/Explorer.h"

namespace warplint {

/// The free arguments that are small by their names, unless `large`, in which all were large, shows threads or blocks
/// spread along one.
Pins smallSizesOf(const Exploration &large, const Launch *launch);

/// Makes a note of a finding that holds only where those arguments are large, and says so.
void restrictToLarge(Finding &finding, const Scenario &scenario, const Pins &small);

} // namespace warplint
