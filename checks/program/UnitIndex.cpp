#include "checks/program/UnitIndex.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/program/Offload.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace warplint {
using namespace clang;

bool isKernel(const FunctionDecl &function) { return function.hasAttr<CUDAGlobalAttr>(); }

bool repeats(const Stmt &stmt) {
  const auto *wrapper = dyn_cast<DoStmt>(&stmt);
  const Expr *test = wrapper ? wrapper->getCond()->IgnoreParenImpCasts() : nullptr;
  const auto *number = dyn_cast_or_null<IntegerLiteral>(test);
  const auto *truth = dyn_cast_or_null<CXXBoolLiteralExpr>(test);
  const bool isFalse = (number && number->getValue().isZero()) || (truth && !truth->getValue());
  return isa<ForStmt, WhileStmt, CXXForRangeStmt>(stmt) || (wrapper && !isFalse);
}

bool awaitsBody(const FunctionDecl &function) {
  // Precompiled headers do not keep the mark.
  const bool isPending =
      function.instantiationIsPending() ||
      (function.isFromASTFile() && function.getPointOfInstantiation().isValid() && !function.isDefined());
  return isKernel(function) && isPending && function.getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
}

const FunctionDecl *definitionOf(const FunctionDecl &function) {
  if (const FunctionDecl *definition = function.getDefinition())
    return definition;
  const FunctionDecl *pattern = awaitsBody(function) ? function.getTemplateInstantiationPattern() : nullptr;
  return pattern && pattern->isDefined() ? &function : nullptr;
}

using Mentions = llvm::DenseMap<const FunctionDecl *, size_t>;

/// A call names its callee once, so any more mentions than calls are of its address.
static void countMention(const Stmt &stmt, Mentions &mentions) {
  const ValueDecl *named = isa<DeclRefExpr>(stmt)  ? cast<DeclRefExpr>(stmt).getDecl()
                           : isa<MemberExpr>(stmt) ? cast<MemberExpr>(stmt).getMemberDecl()
                                                   : nullptr;
  if (const auto *function = dyn_cast_or_null<FunctionDecl>(named))
    ++mentions[function->getCanonicalDecl()];
}

/// What a declaration evaluates outside any body.
static llvm::SmallVector<const Expr *> initialisersOf(const Decl &decl) {
  llvm::SmallVector<const Expr *> values;
  if (const auto *variable = dyn_cast<VarDecl>(&decl); variable && !variable->getType()->isArithmeticType())
    values.push_back(variable->getInit());
  if (const auto *field = dyn_cast<FieldDecl>(&decl))
    values.push_back(field->getInClassInitializer());
  if (const auto *function = dyn_cast<FunctionDecl>(&decl))
    for (const ParmVarDecl *parameter : function->parameters())
      values.push_back(parameter->getInit());
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&decl))
    for (const CXXCtorInitializer *initialiser : constructor->inits())
      values.push_back(initialiser->getInit());
  return values;
}

UnitIndex::UnitIndex(ASTContext &context, llvm::ArrayRef<std::string> commandLine)
    : context(context), commandLine(commandLine) {
  indexScope(*context.getTranslationUnitDecl());
  separateCalledLambdas();
  for (const CallSite &site : calls)
    if (const FunctionDecl *callee = site.call->getDirectCallee())
      callers[callee->getCanonicalDecl()].push_back(site);
}

/// Whether code out of view may get the closure from `function`, or from the user's functions that it is passed to.
static bool handsOn(const FunctionDecl &function, const CXXRecordDecl &closure,
                    llvm::SmallPtrSetImpl<const FunctionDecl *> &seen) {
  if (!seen.insert(&function).second)
    return false;
  const auto isClosure = [&](const Stmt *part) {
    const QualType type = isa_and_nonnull<Expr>(part) ? cast<Expr>(part)->getType() : QualType();
    return !type.isNull() && type->getAsCXXRecordDecl() == &closure;
  };
  bool escapes = false;
  forEachStmt(function.getBody(), [&](const Stmt &use) {
    // What leaves it a closure, as a copy or `std::forward` does, is judged where that is used.
    if (!isa<Expr, ReturnStmt>(use) || isClosure(&use) || llvm::none_of(use.children(), isClosure))
      return;
    const FunctionDecl *callee = isa<CallExpr>(use) ? cast<CallExpr>(use).getDirectCallee() : nullptr;
    if (isLambdaCallOperator(callee) && callee->getParent() == &closure)
      return;
    escapes |= !callee || !callee->hasBody() || !isUserCode(callee->getLocation(), callee->getASTContext()) ||
               handsOn(*callee->getDefinition(), closure, seen);
  });
  return escapes;
}

void UnitIndex::separateCalledLambdas() {
  for (const Lambda &lambda : lambdas) {
    llvm::SmallPtrSet<const FunctionDecl *, 4> readers;
    if (lambda.first == lambda.end || !mentions.contains(lambda.function) ||
        handsOn(*lambda.holder, *cast<CXXMethodDecl>(lambda.function)->getParent(), readers))
      continue;
    for (CallSite &site : llvm::MutableArrayRef(calls).slice(lambda.first, lambda.end - lambda.first)) {
      if (site.caller != lambda.holder)
        continue;
      site.caller = lambda.function;
      for (const Stmt *loop = site.loop; loop; loop = loopAround(*loop))
        if (loopAround(*loop) == lambda.loop)
          outerLoops.erase(loop);
      site.loop = site.loop == lambda.loop ? nullptr : site.loop;
    }
  }
}

llvm::ArrayRef<CallSite> UnitIndex::callersOf(const FunctionDecl &function) const {
  const auto found = callers.find(function.getCanonicalDecl());
  return found == callers.end() ? llvm::ArrayRef<CallSite>() : found->second;
}

bool UnitIndex::hasIndirectCallers(const FunctionDecl &function) const {
  return handedOn.contains(&function) || mentions.lookup(function.getCanonicalDecl()) > callersOf(function).size();
}

void UnitIndex::indexScope(const DeclContext &scope) {
  for (const Decl *decl : usersDeclarationsIn(scope)) {
    for (const Expr *value : initialisersOf(*decl))
      forEachStmt(value, [&](const Stmt &part) { countMention(part, mentions); });
    if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
      indexFunction(*function);
    } else if (const auto *functions = dyn_cast<FunctionTemplateDecl>(decl)) {
      indexFunction(*functions->getTemplatedDecl());
      for (const FunctionDecl *instance : functions->specializations())
        if (const FunctionDecl *definition = definitionOf(*instance))
          indexFunction(*definition);
    } else if (const auto *classes = dyn_cast<ClassTemplateDecl>(decl)) {
      if (seen.insert(classes->getCanonicalDecl()).second)
        for (const ClassTemplateSpecializationDecl *instance : classes->specializations())
          indexScope(*instance);
    } else if (const auto *inner = dyn_cast<DeclContext>(decl)) {
      indexScope(*inner);
    }
  }
}

void UnitIndex::indexFunction(const FunctionDecl &function) {
  if (definitionOf(function) != &function || !seen.insert(&function).second)
    return;
  if (isKernel(function)) {
    definitions.push_back(&function);
  } else if (!function.isDependentContext() &&
             (!function.hasAttr<CUDADeviceAttr>() || function.hasAttr<CUDAHostAttr>())) {
    indexCalls(function.getBody(), function);
    changes.add(function);
  }
}

void UnitIndex::indexCalls(const Stmt *stmt, const FunctionDecl &caller, const Stmt *loop, const Stmt *arm) {
  if (!stmt)
    return;
  if (const auto *lambda = dyn_cast<LambdaExpr>(stmt); lambda && lambda->isGenericLambda()) {
    llvm::SmallPtrSet<const FunctionDecl *, 4> readers;
    const bool isHandedOn = handsOn(caller, *lambda->getLambdaClass(), readers);
    for (const FunctionDecl *instance : lambda->getDependentCallOperator()->specializations()) {
      if (isHandedOn)
        handedOn.insert(instance);
      indexCalls(instance->getBody(), *instance);
    }
    return;
  }
  const auto *name = dyn_cast<DeclRefExpr>(stmt);
  const FunctionDecl *named = name                  ? dyn_cast<FunctionDecl>(name->getDecl())
                              : isa<CallExpr>(stmt) ? kernelBehind(*cast<CallExpr>(stmt))
                                                    : nullptr;
  countMention(*stmt, mentions);
  if (named && isOffload(*named) && definitionOf(*named))
    indexFunction(*definitionOf(*named));
  if (const auto *call = dyn_cast<CallExpr>(stmt))
    calls.push_back({call, &caller, loop, arm});
  size_t first = 0;

  if (loop && repeats(*stmt))
    outerLoops[stmt] = loop;
  for (const Stmt *child : stmt->children()) {
    // A lambda's body is its last child.
    first = calls.size();
    arm = isa<IfStmt, ConditionalOperator>(stmt) || isa_and_nonnull<SwitchCase>(child) ? child : arm;
    indexCalls(child, caller, repeats(*stmt) ? stmt : loop, arm);
  }
  if (const auto *lambda = dyn_cast<LambdaExpr>(stmt); lambda && !lambda->getCallOperator()->param_empty())
    lambdas.push_back({lambda->getCallOperator(), &caller, loop, first, calls.size()});
}

} // namespace warplint
