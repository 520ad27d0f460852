// `warplint record`.
#pragma once

#include "driver/options/Options.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace warplint {

/// Runs the program with the recorder in it, and writes its launches. Gives the program's exit status as a shell would.
llvm::Expected<int> record(const Options &options);

} // namespace warplint
