#include "driver/recovery/DeviceFunctors.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/program/UnitIndex.h"
#include "driver/offload/Algorithms.h"
#include "driver/project/GpuCode.h"
#include "driver/recovery/Directives.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace warplint {
namespace {

Place placeOfFunctor(const CXXRecordDecl &functor) { return placeOf(functor.getLocation(), functor.getASTContext()); }

void addFunctorsIn(llvm::ArrayRef<TemplateArgument> arguments, std::vector<Place> &places, unsigned depth = 0) {
  constexpr unsigned kDeepest = 4;
  for (const TemplateArgument &argument : arguments)
    if (argument.getKind() == TemplateArgument::Pack) {
      addFunctorsIn(argument.pack_elements(), places, depth);
    } else if (const CXXRecordDecl *record = argument.getKind() == TemplateArgument::Type
                                                 ? argument.getAsType().getNonReferenceType()->getAsCXXRecordDecl()
                                                 : nullptr) {
      if (!usersCallOperators(argument.getAsType()).empty())
        places.push_back(placeOfFunctor(*record));
      if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record); instance && depth < kDeepest)
        addFunctorsIn(instance->getTemplateArgs().asArray(), places, depth + 1);
    }
}

/// Finds the named function objects that host code gives to a function which is not the user's, or was not found.
class Handovers : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Handovers(DeviceFunctors &functors) : functors(functors) { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(const Decl *decl) override {
    const auto *function = dyn_cast_or_null<FunctionDecl>(decl);
    if (function &&
        (isKernel(*function) || (function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAHostAttr>()))) {
      deviceCode.push_back(
          function->getASTContext().getSourceManager().getExpansionRange(function->getSourceRange()).getAsRange());
      return true;
    }
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(decl);
  }

  bool VisitExpr(const Expr *expr) override {
    const FunctionDecl *callee = isa<CallExpr>(expr) ? cast<CallExpr>(expr)->getDirectCallee() : nullptr;
    if (isa<RecoveryExpr>(expr) ||
        (callee && !isUserCode(callee->getLocation(), callee->getASTContext()) && !callee->isInStdNamespace()))
      for (const Stmt *child : expr->children())
        if (const auto *argument = dyn_cast_or_null<Expr>(child); argument && !argument->getType().isNull())
          if (const CUDADeviceAttr *mark = deviceMarkOf(argument); mark && !mark->isImplicit())
            functors.others.push_back(placeOfFunctor(*argument->getType()->getAsCXXRecordDecl()));
    // Where warplint's own headers make no kernel of a function object, it runs on the host.
    for (const Expr *argument : callee &&isBuiltIn(*callee) ? llvm::ArrayRef(cast<CallExpr>(expr)->getArgs(),
                                                                             cast<CallExpr>(expr)->getNumArgs())
                                                            : llvm::ArrayRef<const Expr *>())
      if (!usersCallOperators(argument->getType()).empty())
        functors.run.push_back(placeOfFunctor(*argument->getType()->getAsCXXRecordDecl()));
    return true;
  }

  std::vector<SourceRange> deviceCode;

private:
  DeviceFunctors &functors;
};

/// The `[` of a lambda that the word marks for the device, as in `[=] __device__` and `[=] GPU_LAMBDA(`; else null. It
/// is read from the text, since Clang drops a call whose library it lacks.
const Word *lambdaMarkedBy(llvm::ArrayRef<Word> words, size_t at) {
  const StringRef word = words[at].text;
  const bool isMacro = word.upper() == word && (word.ends_with("_LAMBDA") || word.ends_with("DEVICE"));
  if ((word != "__device__" && !isMacro) || at < 2 || at + 1 == words.size() || words[at - 1].text == "define")
    return nullptr;
  size_t end = at - (words[at - 1].text == "__host__" ? 2 : 1);
  if (words[end].text != "]")
    return word.ends_with("_LAMBDA") && words[at + 1].text == "(" &&
                   llvm::is_contained({",", "(", "="}, words[end].text)
               ? &words[at]
               : nullptr;
  if (end > 0 && words[end - 1].text == "]")
    return nullptr;
  while (end > 0 && words[end].text != "[")
    --end;
  return &words[end];
}

} // namespace

DeviceFunctors findDeviceFunctors(const ParsedUnit &unit, llvm::ArrayRef<const FunctionDecl *> kernels) {
  const ASTContext &ast = unit.ast;
  const SourceManager &sources = ast.getSourceManager();
  DeviceFunctors functors;
  const auto files = llvm::to_vector(llvm::make_filter_range(unit.userFiles, [&](FileID file) {
    return holdsAny(sources.getBufferData(file), {"_LAMBDA", "operator()", "operator ()", "[=", "[]", "[&"}) &&
           holdsAny(sources.getBufferData(file), {"_LAMBDA", "DEVICE", "__device__"});
  }));
  if (files.empty())
    return functors;
  for (const FunctionDecl *kernel : kernels)
    if (const TemplateArgumentList *arguments = kernel->getTemplateSpecializationArgs())
      addFunctorsIn(arguments->asArray(), functors.run);
  Handovers handovers(functors);
  for (const Decl *decl : usersDeclarationsIn(*ast.getTranslationUnitDecl()))
    if (llvm::is_contained(files, sources.getFileID(sources.getExpansionLoc(decl->getLocation()))) ||
        sources.isInMainFile(decl->getLocation()))
      handovers.TraverseDecl(decl);
  for (const FileID file : files) {
    const std::vector<Word> words = wordsOf(file, ast);
    forEachWord(words, [&](size_t at, llvm::ArrayRef<Condition> conditions) {
      const Word *lambda = lambdaMarkedBy(words, at);
      if (lambda && failedConditions(*lambda, conditions, unit).empty() &&
          llvm::none_of(handovers.deviceCode, [&](SourceRange range) {
            return range.getBegin() < lambda->location && words[at].location < range.getEnd();
          }))
        functors.others.push_back(placeOf(lambda->location, ast));
    });
  }
  return functors;
}

} // namespace warplint
