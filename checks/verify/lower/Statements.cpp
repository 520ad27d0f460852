#include "checks/facts/Statements.h"

#include "checks/ast/Types.h"
#include "checks/verify/lower/Lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warplint::verify {
using namespace clang;

void Lowering::statement(const Stmt *stmt) {
  if (!stmt)
    return;
  const size_t registers = code.mark(), outer = cleanups.size();
  statementItself(*stmt);
  // A declaration leaves its variables to the block around it.
  const bool isDeclaration = isa<DeclStmt>(stmt);
  for (size_t index = cleanups.size(); index-- > outer;)
    if (!isDeclaration || !cleanups[index].endsWithScope) {
      runCleanup(cleanups[index]);
      cleanups.erase(cleanups.begin() + index);
    }
  if (!isDeclaration)
    code.release(registers);
}

void Lowering::statementItself(const Stmt &stmt) {
  if (const auto *expr = dyn_cast<Expr>(&stmt)) {
    discard(*expr);
  } else if (isa<CompoundStmt, NullStmt>(stmt)) {
    for (const Stmt *child : stmt.children())
      statement(child);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(&stmt)) {
    at(stmt);
    for (const Decl *declared : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declared))
        declare(*variable);
  } else if (const auto *choice = dyn_cast<IfStmt>(&stmt)) {
    choose(*choice);
  } else if (const auto *cases = dyn_cast<SwitchStmt>(&stmt)) {
    select(*cases);
  } else if (const auto *counted = dyn_cast<ForStmt>(&stmt)) {
    statement(counted->getInit());
    loop(
        counted->getCond(), counted->getInc(), true, [&] { statement(counted->getBody()); },
        counted->getConditionVariableDeclStmt());
  } else if (const auto *tested = dyn_cast<WhileStmt>(&stmt)) {
    loop(
        tested->getCond(), nullptr, true, [&] { statement(tested->getBody()); },
        tested->getConditionVariableDeclStmt());
  } else if (const auto *repeated = dyn_cast<DoStmt>(&stmt)) {
    loop(repeated->getCond(), nullptr, false, [&] { statement(repeated->getBody()); });
  } else if (const auto *range = dyn_cast<CXXForRangeStmt>(&stmt)) {
    for (const Stmt *part : std::initializer_list<const Stmt *>{range->getInit(), range->getRangeStmt(),
                                                                range->getBeginStmt(), range->getEndStmt()})
      statement(part);
    loop(range->getCond(), range->getInc(), true, [&] {
      statement(range->getLoopVarStmt());
      statement(range->getBody());
    });
  } else if (const auto *exit = dyn_cast<ReturnStmt>(&stmt)) {
    leave(*exit);
  } else if (const std::optional<Exit> &target = isa<BreakStmt>(stmt) ? breakExit : continueExit;
             target && isa<BreakStmt, ContinueStmt>(stmt)) {
    runCleanups(target->cleanups);
    code.jump(target->label);
  } else if (const auto *jump = dyn_cast<GotoStmt>(&stmt); jump && cleanups.empty()) {
    code.jump(labelOf(jump->getLabel()->getStmt()));
  } else if (isa<SwitchCase, LabelStmt>(stmt)) {
    code.bind(labelOf(&stmt));
    statement(isa<LabelStmt>(stmt) ? llvm::cast<LabelStmt>(stmt).getSubStmt()
                                   : llvm::cast<SwitchCase>(stmt).getSubStmt());
  } else if (const auto *attributed = dyn_cast<AttributedStmt>(&stmt)) {
    statement(attributed->getSubStmt());
  } else if (const auto *attempt = dyn_cast<CXXTryStmt>(&stmt)) {
    // A throw ends the run, so no handler is reached.
    statement(attempt->getTryBlock());
  } else if (const auto *text = dyn_cast<GCCAsmStmt>(&stmt)) {
    assembly(*text);
  } else {
    refuse(stmt);
  }
}

Lowering::Label Lowering::labelOf(const void *key) {
  const auto [found, isNew] = labels.try_emplace(key);
  if (isNew)
    found->second = code.label();
  return found->second;
}

void Lowering::bindScalar(const VarDecl &variable, std::optional<Register> initial) {
  const QualType type = variable.getType();
  if (type->isReferenceType() || type->isRecordType()) {
    variables[&variable] = {type.getNonReferenceType(), {*initial}};
  } else if (tables.addressed.variables.contains(&variable)) {
    const Address address = local(variable.getNameAsString(), type);
    variables[&variable] = {type, address};
    code.store(address, {initial ? *initial : code.compute({Op::Forget}), *scalarOf(type, ast)});
  } else {
    variables[&variable] = {type, {initial ? *initial : code.compute({Op::Forget})}, true, &variable};
  }
}

void Lowering::declare(const VarDecl &variable) {
  const QualType type = variable.getType();
  const Expr *init = variable.getInit();
  if (isShared(variable) || !variable.hasLocalStorage()) {
    if (init && !isShared(variable) && !variable.hasConstantInitialization()) {
      const Label done = code.label();
      const Address guard{code.number(tables.guardOf(variable))};
      code.emit({.op = Op::Branch, .to = done, .a = code.load(guard, Scalar::Bool), .b = code.number(0)});
      code.store(guard, {code.number(1), Scalar::Bool});
      initialise({code.number(tables.globalOf(variable))}, type, *init);
      code.bind(done);
    }
    return;
  }
  const bool isModelled = scalarOf(type, ast) || (isAggregate(type) && hasLayout(type) && !type->isVariableArrayType());
  if (variable.isInvalidDecl() || !isModelled) {
    tables.program.isComplete = false;
    stop("has a variable `" + variable.getNameAsString() + "` of a type that is not modelled");
    return;
  }
  if (isAggregate(type)) {
    const Address address = local(variable.getNameAsString(), type);
    variables[&variable] = {type, address};
    const size_t registers = code.mark();
    callLibrary("<forget>", {address.base, code.number(sizeOf(type, ast))});
    if (init)
      initialise(address, type, *init);
    code.release(registers);
    destroyLater(address, type, /*endsWithScope=*/true);
  } else if (init) {
    const Register own = code.temporary();
    const size_t registers = code.mark();
    const Register source = type->isReferenceType() ? argument(*init) : value(*init);
    const bool isFixed = code.known(source, /*written=*/true) && (type.isConstQualified() || type->isReferenceType());
    if (!isFixed)
      code.assign(own, source);
    code.release(registers);
    bindScalar(variable, isFixed ? source : own);
  } else {
    bindScalar(variable, std::nullopt);
  }
  if (const auto *decomposed = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl *binding : decomposed->bindings())
      if (const VarDecl *holder = binding->getHoldingVar())
        declare(*holder);
}

void Lowering::choose(const IfStmt &choice) {
  statement(choice.getInit());
  statement(choice.getConditionVariableDeclStmt());
  if (const std::optional<const Stmt *> arm = choice.getNondiscardedCase(ast); arm || choice.isConsteval()) {
    statement(arm ? *arm : choice.isNegatedConsteval() ? choice.getThen() : choice.getElse());
    return;
  }
  const Label otherwise = code.label(), done = code.label();
  branch(*choice.getCond(), false, otherwise, armsOf(*choice.getCond(), choice.getElse(), choice.getThen()));
  statement(choice.getThen());
  if (choice.getElse())
    code.jump(done);
  code.bind(otherwise);
  statement(choice.getElse());
  code.bind(done);
}

void Lowering::select(const SwitchStmt &choice) {
  statement(choice.getInit());
  statement(choice.getConditionVariableDeclStmt());
  const Part subject{value(*choice.getCond()), typeOf(*choice.getCond())};
  const llvm::SaveAndRestore exit(breakExit, std::optional(Exit{code.label(), cleanups.size()}));
  Label fallback = breakExit->label;
  for (const SwitchCase *each = choice.getSwitchCaseList(); each; each = each->getNextSwitchCase()) {
    const auto *label = dyn_cast<CaseStmt>(each);
    if (!label)
      fallback = labelOf(each);
    else if (label->caseStmtIsGNURange())
      refuse(*label);
    else
      compare(BO_EQ, subject, code.convert({value(*label->getLHS()), typeOf(*label->getLHS())}, subject.type), true,
              labelOf(each), *label->getLHS(), {{Need::IfChanged, Need::Always}});
  }
  code.jump(fallback);
  statement(choice.getBody());
  code.bind(breakExit->label);
}

void Lowering::loop(const Expr *condition, const Stmt *step, bool testsFirst, llvm::function_ref<void()> body,
                    const Stmt *declaration) {
  if (declaration) {
    refuse(*declaration, "a loop that declares a variable in its condition");
    return;
  }
  const llvm::SaveAndRestore outOf(breakExit, std::optional(Exit{code.label(), cleanups.size()}));
  const llvm::SaveAndRestore onTo(continueExit, std::optional(Exit{code.label(), cleanups.size()}));
  const Label top = code.label();
  if (condition && testsFirst)
    branch(*condition, false, breakExit->label, {{Need::Never, Need::Always}});
  code.bind(top);
  body();
  code.bind(continueExit->label);
  runCleanups(continueExit->cleanups);
  statement(step);
  if (condition)
    // A `do` mostly tries an atomic again, which only some orders of the threads make it do.
    branch(*condition, true, top, {.needs = {Need::Never, testsFirst ? Need::Always : Need::IfChanged}, .copy = 1});
  else
    code.jump(top);
  code.bind(breakExit->label);
}

void Lowering::leave(const ReturnStmt &exit) {
  const QualType type = function->getReturnType();
  const Register result = callees[function].result;
  const size_t outer = cleanups.size();
  if (const Expr *given = exit.getRetValue(); given && type->isVoidType())
    discard(*given);
  else if (given && type->isRecordType())
    initialise({result}, type, *given);
  else if (given)
    code.assign(result, type->isReferenceType() ? argument(*given) : value(*given));
  runCleanups(0);
  cleanups.resize(outer);
  code.jump(end);
}

void Lowering::assembly(const GCCAsmStmt &stmt) {
  std::string text = stmt.getAsmString();
  std::erase_if(text, [](char c) { return llvm::isSpace(c) || c == ';'; });
  if (text.empty())
    return;
  if (stmt.getNumOutputs() == 1 && (text == "mov.u32%0,%%laneid" || text == "mov.u32%0,%laneid")) {
    store(locate(*stmt.getOutputExpr(0)), kLane);
    return;
  }
  for (const Stmt *operand : const_cast<GCCAsmStmt &>(stmt).children())
    code.move(code.temporary(), argument(*llvm::cast<Expr>(operand)));
  if (isPrefetch(stmt))
    return;
  at(stmt);
  stop("has assembly that is not modelled: `" +
       llvm::join(llvm::split(StringRef(stmt.getAsmString()).trim(), '\n'), " ") + "`");
}

} // namespace warplint::verify
