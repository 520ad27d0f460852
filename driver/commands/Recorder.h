// The library that CUDA loads into a recorded program, and what it leaves behind.
#pragma once

#include "checks/launch/Recording.h"
#include "driver/options/Options.h"

namespace warplint {

/// Builds it with the toolkit's own compiler and CUPTI, or takes it from the cache.
llvm::Error makeRecorder(const std::string &library, const std::string &headers);

/// The launches of all processes that wrote to the folder.
std::vector<RecordedLaunch> readJournals(llvm::StringRef folder);

/// Also gives them the hashes of their sources, and the counts of their captures.
llvm::Error writeLaunches(llvm::MutableArrayRef<RecordedLaunch> launches, const std::string &output,
                          const Options &options);

} // namespace warplint
