// The adapter for OpenCL. Its header spells the functions in CUDA's terms, and the attributes as annotations.
#include "checks/ast/Types.h"
#include "checks/launch/Cuda.h"

#include <clang/AST/Attr.h>

namespace warplint {
using namespace clang;
namespace {

class OpenCl : public Cuda {
public:
  KernelEntry entryOf(const FunctionDecl &kernel) const override {
    KernelEntry entry = Cuda::entryOf(kernel);
    for (const AnnotateAttr *note : kernel.specific_attrs<AnnotateAttr>())
      if (Dim3 block{}; note->getAnnotation() == "warplint.block" && note->args_size() == block.size()) {
        llvm::transform(note->args(), block.begin(),
                        [&](const Expr *size) { return constantOf(*size, kernel.getASTContext()).value_or(1); });
        entry.requiredBlock = block;
      }
    return entry;
  }

  Space spaceOf(const VarDecl &variable) const override {
    return isAnnotated(variable, "warplint.local")      ? Space::Shared
           : isAnnotated(variable, "warplint.constant") ? Space::Constant
                                                        : Space::Global;
  }
};

} // namespace

const Language &openClLanguage() {
  static const OpenCl language;
  return language;
}

} // namespace warplint
