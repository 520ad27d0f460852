#include "checks/facts/Phases.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Statements.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {
namespace {

using namespace clang;

/// Whether the declaration leaves it unset, or clears a whole array, which it can do for all copies at once.
bool isBlank(const VarDecl &variable) {
  const Expr *init = variable.getInit();
  if (const auto *construction = dyn_cast_or_null<CXXConstructExpr>(init))
    return construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial() &&
           !construction->requiresZeroInitialization();
  const auto *list = dyn_cast_or_null<InitListExpr>(init);
  return !init || (list && variable.getType()->isArrayType() && llvm::all_of(list->inits(), [&](const Expr *element) {
                     return constantOf(*element, variable.getASTContext()) == 0;
                   }));
}

bool onlyMakesRoom(const Stmt &stmt) {
  const auto *declaration = dyn_cast<DeclStmt>(&stmt);
  return declaration && llvm::all_of(declaration->decls(), [](const Decl *decl) {
           return !isa<VarDecl>(decl) || isBlank(*cast<VarDecl>(decl));
         });
}

void forEachDeclared(const Stmt &code, llvm::function_ref<void(const VarDecl &)> visit) {
  forEachStmt(&code, [&](const Stmt &part) {
    if (const auto *declaration = dyn_cast<DeclStmt>(&part))
      for (const Decl *decl : declaration->decls())
        if (isa<VarDecl>(decl) && cast<VarDecl>(decl)->hasLocalStorage() && !isShared(*cast<VarDecl>(decl)))
          visit(*cast<VarDecl>(decl));
  });
}

} // namespace

Phases::Phases(const FunctionDecl &kernel, const Stmt &scope, llvm::ArrayRef<const Expr *> seeds, Forms &forms)
    : seeds(seeds.begin(), seeds.end()), forms(forms) {
  for (size_t known = SIZE_MAX; std::exchange(known, varying.size()) != varying.size();) {
    phases.clear();
    divide(scope);
    for (const Phase &phase : phases)
      for (const Stmt *stmt : phase) {
        varying.insert_range(Effects::of(*stmt, forms).changed);
        forEachDeclared(*stmt, [&](const VarDecl &variable) { varying.insert(&variable); });
      }
  }
  findCarried(kernel);
}

bool Phases::isCommon(const Stmt &code) const {
  bool differs = false;
  forEachStmt(&code,
              [&](const Stmt &part) { differs |= seeds.contains(&part) || varying.contains(variableNamedBy(part)); });
  forEachDeclared(code, [&](const VarDecl &variable) { differs |= varying.contains(&variable); });
  if (differs)
    return false;
  const Effects effects = Effects::of(code, forms);
  return !effects.isSeen() && llvm::none_of(llvm::concat<const VarDecl *const>(effects.used, effects.indirect),
                                            [&](const VarDecl *variable) { return varying.contains(variable); });
}

bool Phases::hasCommonHead(const Stmt &stmt) const {
  if (const auto *marked = dyn_cast<AttributedStmt>(&stmt))
    return hasCommonHead(*marked->getSubStmt());
  const std::vector<const Stmt *> inner = innerStatementsOf(stmt);
  return isa<CompoundStmt, IfStmt, ForStmt, WhileStmt, DoStmt>(stmt) &&
         llvm::all_of(stmt.children(),
                      [&](const Stmt *part) { return !part || llvm::is_contained(inner, part) || isCommon(*part); });
}

bool Phases::parts(const Stmt &stmt) const {
  return jumpsOutOf(stmt).any() && !isCommon(stmt) &&
         (!hasCommonHead(stmt) ||
          llvm::any_of(innerStatementsOf(stmt), [&](const Stmt *inner) { return parts(*inner); }));
}

Phases::Role Phases::roleOf(const Stmt &stmt) const {
  if (onlyMakesRoom(stmt) || isCommon(stmt))
    return Role::Common;
  // Copies that go round a loop together also share what they load in it.
  bool loops = false;
  forEachStmt(&stmt, [&](const Stmt &part) { loops |= isLoop(part); });
  const bool isWorthIt = loops || reachesBarrier(stmt) || jumpsOutOf(stmt).any();
  return isWorthIt && hasCommonHead(stmt) &&
                 llvm::none_of(innerStatementsOf(stmt), [&](const Stmt *inner) { return parts(*inner); })
             ? Role::Nest
             : Role::Repeated;
}

void Phases::divide(const Stmt &code) {
  bool isInPhase = false, haveParted = false;
  for (const Stmt *stmt : statementsOf(code)) {
    const Role role = haveParted ? Role::Repeated : roleOf(*stmt);
    if (role == Role::Repeated) {
      (isInPhase ? phases.back() : phases.emplace_back()).push_back(stmt);
      haveParted |= jumpsOutOf(*stmt).any();
    } else if (role == Role::Nest) {
      for (const Stmt *inner : innerStatementsOf(*stmt))
        divide(*inner);
    }
    isInPhase = role == Role::Repeated;
  }
}

void Phases::findCarried(const FunctionDecl &kernel) {
  for (const VarDecl *variable : varying) {
    const auto home = llvm::find_if(phases, [&](const Phase &phase) {
      return llvm::any_of(phase, [&](const Stmt *stmt) { return declares(*stmt, *variable); });
    });
    const auto usesInPhase = [&](const Stmt *stmt) { return usesIn(stmt, *variable); };
    // A pointer to it may be kept for a later phase.
    const auto mayBeKept = [&] {
      return home + 1 != phases.end() && forms.mutationsOf(kernel).escaped.contains(variable) &&
             llvm::any_of(*home, [&](const Stmt *stmt) { return isa<DeclStmt>(stmt) && declares(*stmt, *variable); });
    };
    if (home == phases.end() || mayBeKept() ||
        llvm::sum_of(llvm::map_range(*home, usesInPhase)) != usesIn(kernel.getBody(), *variable))
      carried.insert(variable);
  }
}

bool reachesBarrier(const Stmt &code) {
  bool waits = false;
  forEachStmt(&code, [&](const Stmt &part) {
    if (const FunctionDecl *callee = isa<CallExpr>(part) ? cast<CallExpr>(part).getDirectCallee() : nullptr)
      waits |= llvm::any_of(Reach(*callee).functions, [](const FunctionDecl *function) {
        return plainName(*function).starts_with("__syncthreads");
      });
  });
  return waits;
}

} // namespace warplint
