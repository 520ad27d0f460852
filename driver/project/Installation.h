// Where warplint's own files and the CUDA toolkit are.
#pragma once

#include <llvm/ADT/Twine.h>

#include <string>

namespace warplint {

std::string programPath();

/// A file under `share/warplint`, which lies beside the program's `bin`.
std::string resourcePath(const llvm::Twine &name);

/// Whether `directory` is a toolkit's include folder.
bool holdsToolkitHeaders(llvm::StringRef directory);
/// The include folder of the toolkit that is installed at `prefix`.
std::string headersOfToolkit(llvm::StringRef prefix);

/// The include folder of the toolkit that `CUDA_HOME`, `CUDA_PATH` or `nvcc` leads to, or of `/usr/local/cuda`.
/// Empty if there is none.
std::string findToolkitHeaders();

/// The architecture of this machine's first NVIDIA GPU, such as `sm_90`.
llvm::Expected<std::string> findNativeArchitecture();
/// The folders in `CPATH` and `CPLUS_INCLUDE_PATH`, as flags.
std::vector<std::string> includeFlagsOfEnvironment();

} // namespace warplint
