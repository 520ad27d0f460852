#include "checks/program/Slice.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/facts/Mutations.h"

using namespace clang;

namespace warplint {

void Slice::add(const Stmt *expression) {
  if (!expression || !code.insert(expression))
    return;
  forEachStmt(expression, [&](const Stmt &part) {
    const VarDecl *variable = variableNamedBy(part);
    const FunctionDecl *callee = isa<CallExpr>(part) ? cast<CallExpr>(part).getDirectCallee() : nullptr;
    if (variable && isUserCode(variable->getLocation(), index.context))
      add(*variable);
    else if (callee && !isKernel(*callee) && isUserCode(callee->getLocation(), index.context))
      add(callee->getBody());
  });
}

void Slice::addTemplateArguments(const FunctionDecl &function) {
  for (const CallSite &site :
       function.isTemplateInstantiation() ? index.callersOf(function) : llvm::ArrayRef<CallSite>())
    if (const Expr *callee = site.call->getCallee()->IgnoreParenImpCasts(); isa<DeclRefExpr>(callee)) {
      add(callee);
      for (const TemplateArgumentLoc &argument : cast<DeclRefExpr>(callee)->template_arguments())
        if (argument.getArgument().getKind() == TemplateArgument::Expression)
          add(argument.getSourceExpression());
    }
}

void Slice::add(const VarDecl &variable) {
  if (!variables.insert(&variable))
    return;
  const auto *function = dyn_cast_or_null<FunctionDecl>(variable.getParentFunctionOrMethod());
  const auto *parameter = dyn_cast<ParmVarDecl>(&variable);
  if (!parameter)
    add(variable.getAnyInitializer());
  if (!function)
    return;
  for (const CallSite &site : parameter ? index.callersOf(*function) : llvm::ArrayRef<CallSite>())
    if (parameter->getFunctionScopeIndex() < site.call->getNumArgs())
      add(site.call->getArg(parameter->getFunctionScopeIndex()));
  for (const Mutations mutations(*function); const Stmt *change : mutations.changesOf(variable))
    add(change);
}

} // namespace warplint
