// `warplint tune`: records a program, times several edits of each kernel that takes its time, and keeps the fastest.
//
// Guarantees: the sources end as they were, or with edits under which the program was built, run and checked.
#pragma once

#include "driver/options/Options.h"

namespace warplint {

llvm::Error tune(const Options &options);

} // namespace warplint
