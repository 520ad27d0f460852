// What an editor shows under the pointer.
#pragma once

#include "checks/core/Check.h"

namespace warplint {

/// For each access its lanes' pattern and its cost, and for the kernel its time and what bounds it.
std::vector<Remark> hoversOf(const KernelView &view);

} // namespace warplint
