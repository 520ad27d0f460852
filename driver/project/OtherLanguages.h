// GPU code that warplint has no reader for, found by its look so that it never passes as clean.
#pragma once

#include "checks/finding/Finding.h"

namespace warplint {

/// Whether a file of no known kind may be source, and not a document, data or a build's product.
bool mayBeOtherSource(llvm::StringRef path);

/// The first place of each language in the file. The message is the same for all files of one language. `isParsed` says
/// that Clang reads the file, and then reports on its code itself.
std::vector<Remark> findOtherLanguages(const std::string &path, llvm::StringRef saved, bool isParsed);

} // namespace warplint
