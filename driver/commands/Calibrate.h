// `warplint calibrate`: measures this machine's GPU, and writes its description.
#pragma once

#include "driver/options/Options.h"

namespace warplint {

llvm::Error calibrate(const Options &options);

} // namespace warplint
