// What a file's text shows of GPU code, with no parse.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>
#include <vector>

namespace warplint {

bool holdsAny(llvm::StringRef text, std::initializer_list<llvm::StringRef> marks);
/// Whether `text` holds `word` with no other letter of a name beside it.
bool holdsWord(llvm::StringRef text, llvm::StringRef word);
/// Whether it may define a kernel of SYCL, OpenMP, OpenACC, Kokkos or RAJA.
bool mayHoldForeignKernel(llvm::StringRef text);
/// One of those, or of CUDA, HIP or Thrust.
bool mayHoldKernel(llvm::StringRef text);
/// Whether it is written for SYCL, Kokkos or OpenMP offload.
bool isPortable(llvm::StringRef text);
/// Whether it names anything of a GPU's. C++ that does not, nor includes what does, is not parsed.
bool mentionsGpu(llvm::StringRef text);
/// Whether it has a body for a function of this name, by the look of it.
bool definesFunction(llvm::StringRef text, llvm::StringRef name);
/// Whether it may call a library that the checks know.
bool includesGpuLibrary(llvm::StringRef text);
bool includesHip(llvm::StringRef text);
bool mayLaunch(llvm::StringRef text);
/// A name without its scopes, as the text has it.
inline llvm::StringRef unqualified(llvm::StringRef name) { return name.substr(name.rfind(':') + 1); }
/// The names that follow `__global__` and have a body.
std::vector<std::string> kernelsDefinedIn(llvm::StringRef text);
bool declaresKernel(llvm::StringRef text, llvm::StringRef name);
/// Whether it declares or launches a kernel of that name, or hands the name to a macro that may. A variable does not
/// count.
bool mayNameKernel(llvm::StringRef text, llvm::StringRef name);
/// Each macro's name and text, whatever conditions it stands under.
using MacroTexts = std::vector<std::pair<std::string, std::string>>;
MacroTexts macrosDefinedIn(llvm::StringRef text);
/// `__global__`, and those of the macros that lead to it.
std::set<std::string> kernelMacrosAmong(const MacroTexts &macros);
/// The names in the `#include` lines, likewise.
std::vector<llvm::StringRef> includedNames(llvm::StringRef text);

bool holdsOpenMpTarget(llvm::StringRef text);

} // namespace warplint
