#include "checks/facts/Origins.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"

using namespace clang;

namespace warplint {

static std::multimap<const VarDecl *, const Expr *> argumentsIn(const FunctionDecl &kernel) {
  std::multimap<const VarDecl *, const Expr *> arguments;
  for (const Reach reach(kernel); const FunctionDecl *function : reach.functions)
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      if (const std::optional<Activation> call =
              isa<CallExpr>(stmt) ? Activation::of(cast<CallExpr>(stmt), nullptr) : std::nullopt)
        for (const auto [parameter, argument] : llvm::zip(call->callee->parameters(), call->arguments))
          arguments.emplace(parameter, argument);
    });
  return arguments;
}

llvm::SetVector<const ValueDecl *> originsOf(llvm::ArrayRef<const Stmt *> values, const FunctionDecl &kernel,
                                             Forms &forms) {
  const std::multimap<const VarDecl *, const Expr *> arguments = argumentsIn(kernel);
  llvm::SetVector<const ValueDecl *> origins;
  llvm::SetVector<const Stmt *> parts(values.begin(), values.end());
  for (size_t next = 0; next < parts.size(); ++next) {
    const Stmt *part = parts[next];
    const VarDecl *variable = part ? variableNamedBy(*part) : nullptr;
    if (variable && variable->hasLocalStorage()) {
      if (llvm::is_contained(kernel.parameters(), variable))
        origins.insert(variable);
      parts.insert(variable->getInit());
      parts.insert_range(forms.mutationsOf(*variable).changesOf(*variable));
      parts.insert_range(llvm::make_second_range(llvm::make_range(arguments.equal_range(variable))));
    } else if (const auto *member = dyn_cast_or_null<MemberExpr>(part)) {
      origins.insert(member->getMemberDecl());
    } else if (const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(part)) {
      parts.insert(element->getBase());
    } else if (part) {
      parts.insert_range(part->children());
    }
  }
  return origins;
}

} // namespace warplint
