// An entry holds 1 or 0 for `readsWholeUnit`, and then each text behind a NUL.
#include "driver/cache/HeavyKernels.h"

#include "checks/ast/Reach.h"
#include "checks/launch/UnitIndex.h"
#include "driver/cache/Results.h"
#include "driver/cache/Store.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

/// A kernel that reaches fewer functions is parsed in less time than a void parse wastes.
constexpr size_t kLeastFunctions = 200;

std::string keyOf(const Job &job) { return "heavy " + describe(job); }

/// One that launches another may be all that instantiates it.
bool isHeavy(const FunctionDecl &kernel) {
  const Reach reach(kernel);
  return reach.functions.size() >= kLeastFunctions &&
         llvm::none_of(llvm::drop_begin(reach.functions), [](const FunctionDecl *callee) { return isKernel(*callee); });
}

} // namespace

std::vector<std::string> loadHeavyKernels(const Job &job, Inputs &inputs) {
  const std::optional<Entry> entry = loadEntry(keyOf(job));
  if (!entry)
    return {};
  const auto file = inputs.getBufferForFile(job.file);
  const auto parts = llvm::to_vector(llvm::split(entry->contents, '\0'));
  std::vector<std::string> texts;
  for (const StringRef text : llvm::drop_begin(parts))
    if (file && (*file)->getBuffer().contains(text))
      texts.push_back(text.str());
    else if (parts.front() == "1")
      return {};
  return texts;
}

void storeHeavyKernels(const Job &job, llvm::ArrayRef<const FunctionDecl *> kernels, bool readsWholeUnit) {
  std::string texts;
  for (const FunctionDecl *kernel : kernels) {
    const SourceManager &sources = kernel->getASTContext().getSourceManager();
    const CharSourceRange range = CharSourceRange::getTokenRange(kernel->getLocation(), kernel->getEndLoc());
    if (kernel->getTemplatedKind() == FunctionDecl::TK_NonTemplate && sources.isWrittenInMainFile(range.getBegin()) &&
        sources.isWrittenInMainFile(range.getEnd()) && (kernel->hasSkippedBody() || isHeavy(*kernel)))
      texts += '\0' + Lexer::getSourceText(range, sources, kernel->getLangOpts()).str();
  }
  if (!texts.empty() || loadEntry(keyOf(job)))
    storeEntry(keyOf(job), (readsWholeUnit ? "1" : "0") + texts);
}

} // namespace warplint
