#include "driver/recovery/UnreferencedKernels.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "driver/project/Repository.h"
#include "driver/recovery/Directives.h"

namespace warplint {
using namespace clang;

void markUnreferenced(llvm::MutableArrayRef<KernelResult> kernels, llvm::ArrayRef<const FunctionDecl *> definitions,
                      const ParsedUnit &unit) {
  using Basis = KernelResult::Basis;
  const auto isCandidate = [](const KernelResult &kernel) {
    return kernel.basis < Basis::Launched && !kernel.findings.empty() &&
           kindOf(kernel.place.file) == FileKind::CudaSource;
  };
  if (llvm::none_of(kernels, isCandidate) ||
      llvm::none_of(kernels, [](const KernelResult &kernel) { return kernel.basis >= Basis::Launched; }))
    return;
  llvm::StringMap<size_t> mentions;
  for (const FileID file : unit.userFiles)
    for (const Word &word : wordsOf(file, unit.ast))
      ++mentions[word.text.trim('"')];
  for (const FunctionDecl *definition : definitions) {
    // One with C linkage is there to be loaded by its name, and a macro may paste a name together.
    if (definition->isTemplateInstantiation() || definition->isExternC() || definition->isReferenced() ||
        definition->getLocation().isMacroID() ||
        mentions.lookup(plainName(*definition)) > llvm::range_size(definition->redecls()))
      continue;
    for (KernelResult &kernel : kernels)
      kernel.isUnreferenced |= isCandidate(kernel) && kernel.place == placeOf(definition->getLocation(), unit.ast);
  }
}

} // namespace warplint
