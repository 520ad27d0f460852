// What warplint says about itself: the checks' pages, and shell completion.
#pragma once

#include <llvm/Support/Error.h>

namespace warplint {

std::string pathOfPage(llvm::StringRef check);

/// With no name, lists the checks.
llvm::Error explain(llvm::ArrayRef<std::string> checks, llvm::raw_ostream &out);

llvm::Error writeCompletion(llvm::StringRef shell, llvm::raw_ostream &out);

} // namespace warplint
