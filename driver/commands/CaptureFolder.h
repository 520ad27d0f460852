// The folder beside a launch file that holds its captures. The last recording's stay until the new ones are whole.
#pragma once

#include "checks/launch/Recording.h"

#include <llvm/Support/Error.h>

namespace warplint {

/// Makes the folder that the recorder writes to. Fails if something else stands where that is to end up.
llvm::Expected<std::string> startCaptures(const std::string &launchFile);

/// Puts the folder in its place, points the launches at it, and names those that were not captured.
llvm::Error keepCaptures(const std::string &draft, const std::string &launchFile,
                         llvm::MutableArrayRef<RecordedLaunch> launches);

} // namespace warplint
