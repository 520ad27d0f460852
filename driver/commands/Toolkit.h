// What the commands that run on this machine's GPU need of it.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace warplint {

/// `command` is for the error.
llvm::Error requireGpu(llvm::StringRef command);
/// `headers` is the toolkit's include folder.
llvm::Expected<std::string> findNvcc(llvm::StringRef headers, llvm::StringRef command);

} // namespace warplint
