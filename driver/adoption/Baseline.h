// A list of the findings that a project already has, so that only new ones are shown.
#pragma once

#include "driver/summary/Summary.h"

namespace warplint {

/// Keeps the entries that this run could not have seen: those of other files and checks, of hidden notes, and of files
/// with a skipped kernel. Returns how many others are gone.
llvm::Expected<size_t> writeBaseline(const Summary &summary, const std::set<CheckId> &checksRun, llvm::StringRef path);
/// Takes the listed findings out of the summary.
llvm::Error applyBaseline(Summary &summary, llvm::StringRef path);

} // namespace warplint
