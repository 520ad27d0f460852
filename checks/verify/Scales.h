// Smaller forms of a program whose sizes are constants.
#pragma once

#include "checks/verify/Referee.h"

namespace warplint::verify {

using Scale = std::map<int64_t, int64_t>;

/// The program as it is, and then with one of its large constants after another about halved, the largest first. In all
/// of them both versions have the same blocks as ever, and each division of the host's leaves the same remainder.
/// Only constants from `least` on are scaled, and none below an eighth of that.
std::vector<Scale> scalesOf(Referee &referee, Input input, int64_t least);

/// Whether a version has a constant of its own that may have been worked out from a scaled one, and so no longer fits.
bool mayBreakRelation(const Interface &interface, const Scale &scale);

} // namespace warplint::verify
