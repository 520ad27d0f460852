// The three stages of `warplint validate`.
#pragma once

#include "driver/summary/Summary.h"
#include "validation/Bundle.h"

namespace warplint {

/// Adds what builds and measures the cases, and the bundle's id.
llvm::Error addRunner(Bundle &bundle, llvm::ArrayRef<std::string> program);
llvm::Error writeBundle(const Bundle &bundle, llvm::StringRef directory);

/// Writes the bundle, in place of an earlier one. Returns the number of cases.
llvm::Expected<size_t> planValidation(Summary summary, llvm::ArrayRef<std::string> program, llvm::StringRef directory);
/// Refuses results that are another bundle's, or whose sources have changed.
llvm::Expected<Summary> judgeValidation(llvm::StringRef directory);
/// Plans, runs and judges in a temporary folder.
llvm::Expected<Summary> validateHere(Summary summary, llvm::ArrayRef<std::string> program);

} // namespace warplint
