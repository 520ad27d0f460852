// What code that the host evaluator does not run may change: a long loop, or a call of an unknown function.
//
// An object is safe only where it is just read. Any other use may lead to a write, and makes it a new unknown.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;

bool leadsToWritable(QualType type) {
  return !type.isNull() && !type->getPointeeType().isNull() && !type->getPointeeType().isConstQualified();
}

bool readsCommandLine(const Stmt *code) {
  bool reads = false;
  forEachStmt(code, [&](const Stmt &part) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&part))
      reads |= llvm::is_contained({"argv", "optarg"}, plainName(*name->getDecl()));
  });
  return reads;
}

void HostEvaluator::forgetWrites(const Stmt *stmt) {
  if (!stmt || isa<UnaryExprOrTypeTraitExpr>(stmt))
    return;
  const llvm::SaveAndRestore ownOptions(readsOptions, readsOptions || (!isForgetting && readsCommandLine(stmt)));
  const llvm::SaveAndRestore ownMode(isForgetting, true);
  if (const auto *read = dyn_cast<ImplicitCastExpr>(stmt); read && !read->HasSideEffects(context)) {
    if (read->getType().isConstQualified() || (read->getType()->isPointerType() && !leadsToWritable(read->getType())))
      return;
    if (read->getCastKind() == CK_LValueToRValue) {
      // A copy of a pointer may be written through.
      if (const std::optional<Slot> slot = read->getType()->isPointerType() ? slotOf(read->getSubExpr()) : std::nullopt)
        forgetPointees(valueAt(*slot, read->getType()));
      return;
    }
  }
  const auto *call = dyn_cast<CallExpr>(stmt);
  // A lambda that is called, or handed on, writes what it has captured again.
  for (const Expr *argument : call ? llvm::ArrayRef(call->getArgs(), call->getNumArgs()) : Arguments())
    if (const CXXRecordDecl *closure =
            argument->getType().isNull() ? nullptr : argument->getType()->getAsCXXRecordDecl();
        closure && closure->isLambda() && closure->capture_size() > 0 &&
        isa<DeclRefExpr>(argument->IgnoreParenImpCasts()))
      forgetWrites(closure->getLambdaCallOperator()->getBody());
  if (forgetElements(*stmt) || (call && forgetWritesOfCall(*call)))
    return;
  if (call)
    forgetGlobals(*call);
  if (const auto *object = dyn_cast<CXXThisExpr>(stmt); object && self)
    forget(*self, object->getType()->getPointeeType());
  if (const auto *expr = dyn_cast<Expr>(stmt); expr && expr->isLValue())
    if (const std::optional<Slot> slot = slotOf(expr)) {
      forget(*slot, expr->getType());
      return;
    }
  // What a declaration binds in one trip is not what it binds in the next.
  if (const auto *declarations = dyn_cast<DeclStmt>(stmt))
    for (const Decl *decl : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(decl))
        references.erase(variable);
  for (const Stmt *child : stmt->children())
    forgetWrites(child);
}

bool HostEvaluator::forgetWritesOfCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
  const std::optional<Slot> object = canRun(callee) && facts.isUsers(*callee) ? objectOf(call) : std::nullopt;
  if (!object || cast<CXXMethodDecl>(callee)->getParent()->isLambda())
    return false;
  for (const Expr *argument : argumentsOf(call))
    forgetWrites(argument);
  for (const ParmVarDecl *parameter : callee->parameters()) {
    references.erase(parameter);
    set(parameter, {});
  }
  const llvm::SaveAndRestore ownObject(self, object);
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  active.push_back(callee);
  statementsRun += cast<CompoundStmt>(callee->getBody())->size();
  forgetWrites(callee->getBody());
  active.pop_back();
  return true;
}

void HostEvaluator::forgetGlobals(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (active.empty() || (callee && (isKernel(*callee) || !facts.isUsers(*callee))))
    return;
  const auto isKnown = [&](TermId term) { return terms.constantValue(term) || terms[term].isSettled; };
  // Forgetting one may read another for the first time.
  for (const auto &[object, first] : llvm::to_vector(initial)) {
    const auto &global = cast<VarDecl>(*cast<const Decl *>(object));
    const HostState::Value held = objects.lookup(object);
    if (!held || held == first || !index.changes.mayChange(global, *active.back(), callee))
      continue;
    const bool isWritten = callee && index.changes.writes(*callee, global);
    // One that holds no number is left as it is, so that two readings of it still agree.
    if (!isWritten && llvm::none_of(llvm::make_second_range(held->scalars), isKnown))
      continue;
    if (isWritten || !callee || (isPublished(global) && !callee->hasBody())) {
      forget(Slot{object}, global.getType());
      continue;
    }
    // Only a pointer that was kept, or another file's own declaration, could lead the call to it.
    HostValue value = *held;
    for (TermId &term : llvm::make_second_range(value.scalars))
      if (const std::optional<int64_t> number = terms.constantValue(term))
        term = terms.settled(*number, terms[term].type);
    if (value.scalars != held->scalars)
      set(object, std::move(value));
  }
}

void HostEvaluator::forgetPointees(const HostValue &value) {
  for (const Slot slot : llvm::make_second_range(value.pointees)) {
    const HostValue before = valueOf(slot.object);
    const auto *variable = dyn_cast_or_null<VarDecl>(dyn_cast<const Decl *>(slot.object));
    if (variable && variable->getType().isConstQualified())
      continue;
    HostValue after;
    for (const auto [offset, term] : before.scalars)
      after.scalars[offset] =
          terms[term].kind == Term::Kind::Pointer ? terms.pointer() : terms.unknown(terms[term].resultType());
    set(slot.object, variable ? unknown(variable->getType()) : after);
    forgetPointees(before);
  }
}

void HostEvaluator::forget(const Expr *object) {
  if (const std::optional<Slot> slot = slotOf(object))
    forget(*slot, object->getType());
  else
    forgetWrites(object);
}

void HostEvaluator::forget(Slot slot, QualType type) {
  if (type.isConstQualified())
    return;
  const HostValue before = valueAt(slot, type);
  HostValue value = unknown(type);
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl(); record && hasLayout(type))
    for (const FieldDecl *field : record->fields())
      if (field->getType().isConstQualified())
        value.embed(offsetOf(*field), before.part(offsetOf(*field), sizeOf(field->getType(), context)));
  for (auto &[offset, term] : value.scalars)
    if (readsOptions && before.scalars.contains(offset) && terms[term].kind == Term::Kind::Unknown)
      if (const Term old = terms[before.scalars.at(offset)];
          old.hasDefault || (old.kind == Term::Kind::Constant && !old.type.isFloat && old.number > 1))
        term = terms.unknown(terms[term].type, old.number);
  setPart(slot, value, type);
  forgetPointees(before);
}

} // namespace warplint
