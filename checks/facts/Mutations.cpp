#include "checks/facts/Mutations.h"

#include "checks/ast/Bounds.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace warplint {

Mutations::Mutations(const FunctionDecl &function) : parents(function.getBody()) {
  forEachStmt(function.getBody(), [&](const Stmt &stmt) {
    if (const VarDecl *variable = variableNamedBy(stmt);
        variable && variable->hasLocalStorage() && !variable->getType().isConstQualified())
      noteUse(*variable, cast<Expr>(stmt));
  });
}

void Mutations::noteUse(const VarDecl &variable, const Expr &name) {
  // Climbs from `s` to `s.parts[i]`, for as long as the object is within the variable.
  const Stmt *user = parents.getParent(&name);
  for (; user; user = parents.getParent(user)) {
    const auto *conversion = dyn_cast<ImplicitCastExpr>(user);
    const auto *member = dyn_cast<MemberExpr>(user);
    if (conversion && (conversion->getCastKind() == CK_LValueToRValue || conversion->getType().isConstQualified()))
      return;
    if (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay &&
        isa_and_nonnull<ArraySubscriptExpr>(parents.getParent(user)))
      user = parents.getParent(user);
    else if (!isa<ParenExpr>(user) && !(member && isa<FieldDecl>(member->getMemberDecl())) &&
             !(isa<ConditionalOperator>(user) && cast<Expr>(user)->isGLValue()))
      break;
  }
  // What a lambda does with a capture is in its body.
  if (isa_and_nonnull<LambdaExpr, UnaryExprOrTypeTraitExpr>(user))
    return;
  changes[&variable].push_back(user);
  const auto *unary = dyn_cast_or_null<UnaryOperator>(user);
  if (unary ? unary->getOpcode() == UO_AddrOf : !isa_and_nonnull<BinaryOperator, CallExpr, MemberExpr>(user))
    escaped.insert(&variable);
}

llvm::ArrayRef<const Stmt *> Mutations::changesOf(const VarDecl &variable) const {
  const auto found = changes.find(&variable);
  return found == changes.end() ? llvm::ArrayRef<const Stmt *>() : found->second;
}

const Expr *Mutations::definitionOf(const VarDecl &variable) const {
  const llvm::ArrayRef<const Stmt *> all = changesOf(variable);
  if (isa<ParmVarDecl>(variable) || all.size() > 1)
    return nullptr;
  if (all.empty())
    return variable.getInit();
  const auto *assignment = dyn_cast_or_null<BinaryOperator>(all.front());
  return assignment && assignment->getOpcode() == BO_Assign && !variable.hasInit() &&
                 variableNamedBy(*assignment->getLHS()) == &variable
             ? assignment->getRHS()
             : nullptr;
}

const Expr *Mutations::assignmentAhead(const VarDecl &variable, const Stmt &use) const {
  // Control may also come in at a label.
  const auto intervenes = [&](const Stmt *code) {
    bool hasLabel = false;
    forEachStmt(code, [&](const Stmt &part) { hasLabel |= isa<LabelStmt, SwitchCase>(part); });
    return hasLabel ||
           llvm::any_of(changesOf(variable), [&](const Stmt *change) { return !change || holds(code, *change); });
  };
  // So that the work stays in step with the code.
  constexpr size_t kMostChanges = 8, kMostBetween = 16;
  if (escaped.contains(&variable) || changesOf(variable).empty() || changesOf(variable).size() > kMostChanges)
    return nullptr;
  for (const Stmt *inner = &use, *outer = nullptr; (outer = parents.getParent(inner)) && !isa<LambdaExpr>(outer);
       inner = outer) {
    const auto *block = dyn_cast<CompoundStmt>(outer);
    if (!block)
      continue;
    if (intervenes(inner))
      return nullptr;
    const llvm::ArrayRef<Stmt *> earlier(block->body_begin(), llvm::find(block->body(), inner));
    for (const Stmt *stmt : llvm::reverse(earlier.take_back(kMostBetween))) {
      if (const auto *assignment = dyn_cast<BinaryOperator>(stmt);
          assignment && assignment->getOpcode() == BO_Assign && variableNamedBy(*assignment->getLHS()) == &variable)
        return assignment->getRHS();
      if (intervenes(stmt))
        return nullptr;
    }
    if (earlier.size() > kMostBetween)
      return nullptr;
  }
  return nullptr;
}

bool Mutations::isCounterAt(const VarDecl &variable, const Stmt &place) const {
  for (const Stmt *inner = &place, *outer = nullptr; (outer = parents.getParent(inner)); inner = outer)
    if (const auto *loop = dyn_cast<ForStmt>(outer);
        loop && inner == loop->getBody() && usesIn(loop->getInc(), variable))
      return !escaped.contains(&variable) &&
             llvm::none_of(changesOf(variable), [&](const Stmt *change) { return !change || holds(inner, *change); });
  return false;
}

const VarDecl *variableNamedBy(const Stmt &stmt) {
  return isa<DeclRefExpr>(stmt) ? dyn_cast<VarDecl>(cast<DeclRefExpr>(stmt).getDecl()) : nullptr;
}

size_t usesIn(const Stmt *code, const VarDecl &variable) {
  size_t uses = 0;
  forEachStmt(code, [&](const Stmt &part) { uses += variableNamedBy(part) == &variable ? 1 : 0; });
  return uses;
}

bool holds(const Stmt *code, const Stmt &part) {
  return code &&
         (code == &part || llvm::any_of(code->children(), [&](const Stmt *child) { return holds(child, part); }));
}

bool declares(const Stmt &code, const VarDecl &variable) {
  const auto *declaration = dyn_cast<DeclStmt>(&code);
  return (declaration && llvm::is_contained(declaration->decls(), &variable)) ||
         llvm::any_of(code.children(), [&](const Stmt *child) { return child && declares(*child, variable); });
}

} // namespace warplint
