#include "driver/offload/OpenMp.h"

#include "checks/ast/Source.h"
#include "driver/offload/Constructs.h"
#include "driver/offload/Region.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace warplint {
using namespace clang;
namespace {

/// The functions that have a body and can be run: lambdas and instances, but no templates.
struct FunctionFinder : DynamicRecursiveASTVisitor {
  FunctionFinder() { ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true; }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext())
      found.insert(function);
    return true;
  }

  llvm::SetVector<FunctionDecl *> found;
};

/// For code outside all regions. A barrier or an atomic there may be in a function that a region calls.
Stmt *lower(Stmt *stmt, const AstBuilder &outer) {
  if (!stmt)
    return stmt;
  if (auto *name = dyn_cast<DeclRefExpr>(stmt); name && isa<OMPCapturedExprDecl>(name->getDecl()))
    return asWritten(name);
  auto *directive = dyn_cast<OMPExecutableDirective>(stmt);
  if (!directive) {
    adoptDeclarations(*stmt, outer.scope);
    if (!isa<LambdaExpr>(stmt))
      for (Stmt *&child : stmt->children())
        child = lower(child, outer);
    return stmt;
  }
  const AstBuilder build = outer.at(directive->getBeginLoc());
  if (isOpenMPTargetExecutionDirective(directive->getDirectiveKind()))
    return lowerRegion(*directive, build);
  if (auto *atomic = dyn_cast<OMPAtomicDirective>(directive))
    return lowerAtomic(*atomic, build);
  if (isa<OMPBarrierDirective>(directive))
    return build.call("__syncthreads");
  std::vector<Stmt *> steps;
  if (isa<OMPTargetDataDirective, OMPTargetEnterDataDirective>(directive))
    steps = lowerMaps(*directive, "__warplint_hold", build);
  if (!directive->isStandaloneDirective())
    steps.push_back(lower(directive->getRawStmt(), outer));
  return build.block(steps);
}

} // namespace

void lowerOpenMp(ParsedUnit &unit) {
  FunctionFinder finder;
  for (const Decl *decl : usersDeclarationsIn(*unit.ast.getTranslationUnitDecl()))
    finder.TraverseDecl(const_cast<Decl *>(decl));
  for (FunctionDecl *function : finder.found) {
    const Sema::SynthesizedFunctionScope scope(unit.sema, function);
    lower(function->getBody(), {unit.sema, *function, function->getLocation()});
  }
  unit.sema.PerformPendingInstantiations();
}

} // namespace warplint
