#include "checks/transform/Interleaving.h"

#include "checks/ast/Bounds.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"

#include <clang/AST/Attr.h>

namespace warplint {
namespace {

using namespace clang;

std::vector<const VarDecl *> variablesOf(const DeclStmt &declaration) {
  require(llvm::all_of(declaration.decls(), llvm::IsaPred<VarDecl>), Refusal::OtherForm);
  return {llvm::map_iterator(declaration.decl_begin(), llvm::CastTo<VarDecl>),
          llvm::map_iterator(declaration.decl_end(), llvm::CastTo<VarDecl>)};
}

/// Null if it is declared outside the phases.
const DeclStmt *declarationIn(const Phases &all, const VarDecl &variable) {
  for (const Phases::Phase &phase : all.phases)
    for (const Stmt *stmt : phase)
      if (isa<DeclStmt>(stmt) && declares(*stmt, variable))
        return cast<DeclStmt>(stmt);
  return nullptr;
}

} // namespace

Interleaving::Interleaving(Draft &draft, Size copies, const Stmt &scope)
    : copies(std::move(copies)), copy(draft.text.name("copy")), draft(draft), text(draft.text), scope(scope) {
  draft.tolerate(BuildDependence::Numbers);
  draft.requireWholeText();
  const Stmt &body = *draft.kernel.getBody();
  const Effects whole = Effects::of(body, draft.forms);
  require(!whole.isOpaque && !whole.readsClock, Refusal::HiddenEffects);
  require(!Cooperation(draft.kernel).hidesBlock && !draft.kernel.hasAttr<CUDAClusterDimsAttr>(),
          Refusal::KnowsItsPlace);
  requireIndependentBlocks(whole, draft);
  forEachStmt(&body, [](const Stmt &stmt) { require(!isa<LambdaExpr, GotoStmt>(stmt), Refusal::OtherForm); });
}

void Interleaving::indexMentionsOf(const VarDecl &variable) {
  require(usesIn(&scope, variable) == usesIn(draft.kernel.getBody(), variable), Refusal::CarriedInVariable);
  forEachStmt(&scope, [&](const Stmt &stmt) {
    if (variableNamedBy(stmt) == &variable)
      text.rewrite(cast<Expr>(stmt), variable.getName() + "[" + copy + "]");
  });
}

void Interleaving::widenInPlace(const VarDecl &variable) {
  text.editor.wrap(variable.getLocation(), "", "[" + copies.code + "]");
  indexMentionsOf(variable);
}

void Interleaving::widenCarried(const Phases &all) {
  for (const VarDecl *variable : all.carried) {
    require(!isa<ParmVarDecl>(variable) && !variable->getType()->isReferenceType() &&
                (declares(scope, *variable) || !variable->hasInit()),
            Refusal::CarriedInVariable);
    // The variables of one declaration stay together.
    if (const DeclStmt *declaration = declarationIn(all, *variable); !declaration)
      widenInPlace(*variable);
    else if (hoisted.insert(declaration).second)
      for (const VarDecl *own : variablesOf(*declaration))
        indexMentionsOf(*own);
  }
}

void Interleaving::repeat(const Phases &all, const std::string &condition) {
  require(!all.phases.empty(), Refusal::OtherForm);
  for (const Phases::Phase &phase : all.phases) {
    const bool waits = llvm::any_of(phase, [](const Stmt *stmt) { return reachesBarrier(*stmt); });
    Lines before;
    for (const Stmt *stmt : phase) {
      if (hoisted.contains(stmt))
        hoist(*cast<DeclStmt>(stmt), phase, before);
      // A copy that leaves makes way for the next, so nothing may follow its phase.
      require(!jumpsOutOf(*stmt).any() || (phase.back() == statementsOf(scope).back() && !waits), Refusal::LeavesLoop);
      continueInPlaceOfReturns(*stmt);
    }
    before.emplace_back("#pragma unroll");
    text.enclose(*phase.front(), *phase.back(),
                 llvm::formatv("for (int {0} = 0; {0} < {1}; ++{0}){2}", copy, copies.code,
                               condition.empty() ? "" : " if (" + condition + ")"));
    text.surround(*phase.front(), *phase.back(), before, {});
  }
  draft.assume(Assumption::OrderOfWork);
}

void Interleaving::continueInPlaceOfReturns(const Stmt &stmt) {
  const Jumps jumps = jumpsOutOf(stmt);
  require(!jumps.returnsFromLoop, Refusal::LeavesLoop);
  for (const ReturnStmt *exit : jumps.returns) {
    require(!exit->getRetValue(), Refusal::LeavesLoop);
    text.editor.replace(exit->getSourceRange(), "continue");
  }
}

std::string Interleaving::spellAssignable(QualType type) {
  const auto *pointer = dyn_cast<PointerType>(type.getTypePtr());
  if (!pointer)
    return text.spell(type) + " ";
  const QualType target = pointer->getPointeeType();
  require(!target->isArrayType() && !target->isFunctionType() && !target->isPointerType(), Refusal::UnknownType);
  return (target.hasQualifiers() ? target.getQualifiers().getAsString() + " " : "") + text.spell(target) + " *";
}

void Interleaving::hoist(const DeclStmt &declaration, const Phases::Phase &phase, Lines &before) {
  Lines assignments;
  for (const VarDecl *variable : variablesOf(declaration)) {
    const QualType type = variable->getType();
    require(type.isTrivialType(draft.ast) && !type->isArrayType() && !type.isVolatileQualified() &&
                !variable->hasAttrs() && variable->getInitStyle() == VarDecl::CInit,
            Refusal::CarriedInVariable);
    // It would now hide a namesake from the statements ahead of it.
    for (const Stmt *stmt : llvm::ArrayRef(phase).take_until([&](const Stmt *own) { return own == &declaration; }))
      forEachStmt(stmt, [&](const Stmt &part) {
        const VarDecl *other = variableNamedBy(part);
        require(!other || other->getName() != variable->getName() || declares(*stmt, *other), Refusal::OtherForm);
      });
    before.push_back(llvm::formatv("{0}{1}[{2}];", spellAssignable(type), variable->getName(), copies.code));
    if (variable->hasInit())
      assignments.push_back(
          llvm::formatv("{0}[{1}] = {2};", variable->getName(), copy, text.spell(*variable->getInit())));
  }
  text.replace(declaration, declaration, assignments);
}

} // namespace warplint
