// `warplint report`: one row for each kernel and library call.
#pragma once

#include "driver/summary/Summary.h"

namespace warplint {

llvm::Error writeReport(Format format, const Summary &summary, llvm::raw_ostream &out);

} // namespace warplint
