#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {

using namespace clang;

void promiseDistinctBuffers(Draft &draft) {
  const Launch *launch = draft.original.view.launch;
  require(draft.overlaps.empty(), Refusal::Overlap);
  require((launch && launch->recorded) || !draft.original.allLaunches().empty(), Refusal::UnseenLaunch);
  const auto lacksIt = [](const ParmVarDecl *parameter) {
    return parameter->getType()->isPointerType() && !parameter->getType().isRestrictQualified() &&
           !plainName(*parameter).empty();
  };
  require(llvm::any_of(draft.kernel.parameters(), lacksIt), Refusal::AlreadyMade);
  for (const ParmVarDecl *parameter : llvm::make_filter_range(draft.kernel.parameters(), lacksIt))
    draft.text.editor.wrap(parameter->getLocation(), "__restrict__ ", "");
  draft.assume(Assumption::BuffersApart);
}

void promiseAlignment(Draft &draft, llvm::ArrayRef<unsigned> parameters) {
  const FunctionDecl *pattern = draft.kernel.getTemplateInstantiationPattern();
  const FunctionDecl &written = pattern ? *pattern : draft.kernel;
  for (const unsigned index : parameters) {
    require(index < written.getNumParams() && written.getNumParams() == draft.kernel.getNumParams(),
            Refusal::OtherForm);
    const ParmVarDecl &parameter = *written.getParamDecl(index);
    const bool hasHint = llvm::any_of(
        draft.forms.mutationsOf(draft.kernel).changesOf(*draft.kernel.getParamDecl(index)), [&](const Stmt *change) {
          return change &&
                 StringRef(compactText(change->getSourceRange(), draft.ast)).contains("__builtin_assume_aligned");
        });
    if (const QualType type = parameter.getType(); type->isPointerType() && !type.isConstQualified() && !hasHint)
      draft.text.prologue.push_back(
          llvm::formatv("{0} = static_cast<{1}>(__builtin_assume_aligned({0}, 16));", plainName(parameter),
                        type.getUnqualifiedType().getAsString(draft.ast.getPrintingPolicy())));
  }
  require(!draft.text.prologue.empty(), Refusal::AlreadyMade);
  draft.assume(Assumption::BuffersAligned);
}

void promiseResidentBlocks(Draft &draft, int64_t blocks) {
  const Dim3 block = draft.original.commonBlock();
  const int64_t threads = block[0] * block[1] * block[2];
  require(!draft.kernel.hasAttr<CUDALaunchBoundsAttr>(), Refusal::AlreadyMade);
  require(threads != 0, Refusal::BlockShape);
  require(!draft.original.allLaunches().empty(), Refusal::UnseenLaunch);
  draft.requireShuffles();
  draft.text.editor.wrap(draft.kernel.getQualifierLoc() ? draft.kernel.getQualifierLoc().getBeginLoc()
                                                        : draft.kernel.getLocation(),
                         llvm::formatv("__launch_bounds__({0}, {1}) ", threads, blocks), "");
  draft.assume(Assumption::NoOtherLaunch);
}

} // namespace warplint::steps
