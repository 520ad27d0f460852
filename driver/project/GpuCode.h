// What a file's text shows of GPU code, with no parse.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>
#include <vector>

namespace warplint {

/// Whether `text` holds `word` with no other letter of a name beside it.
bool holdsWord(llvm::StringRef text, llvm::StringRef word);
/// Whether it may define a kernel of SYCL, OpenMP, OpenACC, Kokkos or RAJA.
bool mayHoldForeignKernel(llvm::StringRef text);
/// One of those, or of CUDA, HIP or Thrust.
bool mayHoldKernel(llvm::StringRef text);
/// Whether it may call a library that the checks know.
bool includesGpuLibrary(llvm::StringRef text);
bool includesHip(llvm::StringRef text);
bool mayLaunch(llvm::StringRef text);
/// The names that follow `__global__` and have a body.
std::vector<std::string> kernelsDefinedIn(llvm::StringRef text);
/// Each macro's name and text, whatever conditions it stands under.
using MacroTexts = std::vector<std::pair<std::string, std::string>>;
MacroTexts macrosDefinedIn(llvm::StringRef text);
/// `__global__`, and those of the macros that lead to it.
std::set<std::string> kernelMacrosAmong(const MacroTexts &macros);
/// The names in the `#include` lines, likewise.
std::vector<llvm::StringRef> includedNames(llvm::StringRef text);

} // namespace warplint
