// Tells a new recording's entries what their kernels' and launches' text is.
#pragma once

#include "checks/launch/Recording.h"
#include "driver/options/Options.h"

namespace warplint {

/// Reads the sources of the repository around the working directory. `draft` is a launch file that holds `launches`, in
/// their order. An entry whose kernel is not found there stays as it is.
llvm::Error addSourceHashes(llvm::MutableArrayRef<RecordedLaunch> launches, const std::string &draft, Options options);

} // namespace warplint
