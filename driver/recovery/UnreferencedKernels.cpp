#include "driver/recovery/UnreferencedKernels.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/UnitIndex.h"
#include "driver/project/Repository.h"
#include "driver/recovery/Directives.h"

namespace warplint {
using namespace clang;
namespace {

/// Goes by the text as well as the AST, which lacks disabled code and the calls in templates.
class Mentions {
public:
  explicit Mentions(const ParsedUnit &unit) : unit(unit), index(unit.ast) {}

  /// Whether it is named only where it is declared, and in calls from the file's own functions that are dead too.
  bool isDead(const FunctionDecl &function, unsigned depth = 0) {
    constexpr unsigned kDeepest = 4;
    const llvm::ArrayRef<CallSite> calls = index.callersOf(function);
    // One with C linkage is there to be loaded by its name, and a macro may paste a name together.
    if (depth > kDeepest || function.isExternC() || function.getLocation().isMacroID() ||
        function.hasAttr<ConstructorAttr>() || (calls.empty() && function.isReferenced()))
      return false;
    return llvm::all_of(calls,
                        [&](const CallSite &site) {
                          return !site.caller->isExternallyVisible() && !isa<CXXMethodDecl>(site.caller) &&
                                 !site.caller->isTemplateInstantiation() &&
                                 index.context.getSourceManager().isInMainFile(site.caller->getLocation()) &&
                                 isDead(*site.caller, depth + 1);
                        }) &&
           countOf(plainName(function)) == llvm::range_size(function.redecls()) + calls.size();
  }

private:
  /// The AST shows most kernels to be live, and then no file is lexed.
  size_t countOf(StringRef name) {
    if (counts.empty())
      for (const FileID file : unit.userFiles)
        for (const Word &word : wordsOf(file, unit.ast))
          ++counts[word.text.trim('"')];
    return counts.lookup(name);
  }

  const ParsedUnit &unit;
  const UnitIndex index;
  llvm::StringMap<size_t> counts;
};

} // namespace

void markUnreferenced(llvm::MutableArrayRef<KernelResult> kernels, llvm::ArrayRef<const FunctionDecl *> definitions,
                      const ParsedUnit &unit) {
  using Basis = KernelResult::Basis;
  const auto isCandidate = [](const KernelResult &kernel) {
    return kernel.basis != Basis::Recorded && !kernel.findings.empty() &&
           kindOf(kernel.place.file) == FileKind::CudaSource;
  };
  if (kernels.size() < 2 || llvm::none_of(kernels, isCandidate))
    return;
  Mentions mentions(unit);
  std::set<Place> dead;
  for (const FunctionDecl *definition : definitions)
    if (!definition->isTemplateInstantiation() && mentions.isDead(*definition))
      dead.insert(placeOf(definition->getLocation(), unit.ast));
  if (llvm::any_of(kernels, [&](const KernelResult &kernel) {
        return kernel.basis >= Basis::Launched && !dead.contains(kernel.place);
      }))
    for (KernelResult &kernel : kernels)
      kernel.isUnreferenced = isCandidate(kernel) && dead.contains(kernel.place);
}

} // namespace warplint
