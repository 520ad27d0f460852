#pragma once

#include "driver/summary/Summary.h"

namespace warplint {

/// From options to findings, less those that `--since` leaves out.
llvm::Expected<Summary> lint(const Options &options);

} // namespace warplint
