// Make's functions of text alone.
#pragma once

#include "driver/buildfiles/Words.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace warplint {

/// Whether a word fits a pattern, in which one `%` stands for any text.
bool fitsPattern(llvm::StringRef word, llvm::StringRef pattern);

/// The arguments are expanded. The result is unknown for a function that asks the shell or the disk.
std::string callMakeFunction(llvm::StringRef name, llvm::ArrayRef<std::string> arguments);

} // namespace warplint
