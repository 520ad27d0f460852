#include "checks/launch/KernelHints.h"

#include <llvm/Support/GlobPattern.h>

namespace warplint {

bool matchesAny(llvm::StringRef glob, llvm::ArrayRef<std::string> names) {
  const llvm::GlobPattern pattern = llvm::cantFail(llvm::GlobPattern::create(glob));
  return llvm::any_of(names, [&](llvm::StringRef name) { return pattern.match(name); });
}

KernelHints hintsFor(llvm::ArrayRef<std::string> names, const HintRules &rules) {
  KernelHints merged;
  for (const auto &[pattern, hints] : rules) {
    if (!matchesAny(pattern, names))
      continue;
    merged.block = hints.block ? hints.block : merged.block;
    merged.grid = hints.grid ? hints.grid : merged.grid;
    merged.sharedBytes = hints.sharedBytes ? hints.sharedBytes : merged.sharedBytes;
    for (const auto &[buffer, hint] : hints.buffers)
      merged.buffers[buffer] = hint;
    for (const auto &[argument, value] : hints.arguments)
      merged.arguments[argument] = value;
  }
  return merged;
}

} // namespace warplint
