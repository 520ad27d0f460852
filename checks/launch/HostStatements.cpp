// The host evaluator's way through statements.
#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/launch/HostEvaluator.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/StmtCXX.h>

namespace warplint {
using namespace clang;

static const Stmt *withoutLabels(const Stmt *stmt) {
  return isa_and_nonnull<SwitchCase>(stmt) ? withoutLabels(cast<SwitchCase>(stmt)->getSubStmt()) : stmt;
}

/// In a long block, the last statement that starts ahead of `target`; otherwise null.
static const Stmt *likeliestHolder(const Stmt &stmt, const Expr &target, const ASTContext &ast) {
  constexpr unsigned kManyStatements = 16;
  const auto *block = dyn_cast<CompoundStmt>(&stmt);
  if (!block || block->size() < kManyStatements)
    return nullptr;
  const auto startOf = [&](const Stmt *code) { return ast.getSourceManager().getExpansionLoc(code->getBeginLoc()); };
  const auto *next =
      llvm::partition_point(block->body(), [&](const Stmt *child) { return startOf(child) <= startOf(&target); });
  return next == block->body_begin() ? nullptr : next[-1];
}

void HostEvaluator::advanceTo(const FunctionDecl &function, const Expr &call) {
  // A generic lambda's instance is a function of its own, whose captures are set in the one around it.
  const CXXRecordDecl *closure = isLambdaCallOperator(&function) ? cast<CXXMethodDecl>(function).getParent() : nullptr;
  if (const auto *holder = closure && variables.empty() ? dyn_cast<FunctionDecl>(closure->getDeclContext()) : nullptr)
    forEachStmt(holder->getBody(), [&](const Stmt &stmt) {
      if (const auto *lambda = dyn_cast<LambdaExpr>(&stmt); lambda && lambda->getLambdaClass() == closure)
        advanceTo(*holder, *lambda);
    });
  for (const ParmVarDecl *parameter : function.parameters())
    if (!variables.contains(parameter))
      llvm::append_range(parameters, llvm::make_second_range(valueOf(parameter).scalars));
  target = &call;
  path.clear();
  spelled.clear();
  findPath(function.getBody());
  walk(function.getBody());
  target = nullptr;
  path.clear();
}

void HostEvaluator::enter(const CallExpr &call, const FunctionDecl &callee) {
  const unsigned first = isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee) ? 1 : 0;
  std::vector<HostValue> arguments;
  for (const Expr *argument : llvm::drop_begin(call.arguments(), first))
    arguments.push_back(evaluate(argument));
  for (auto [parameter, argument] : llvm::zip(callee.parameters(), arguments))
    set(parameter, std::move(argument));
}

bool HostEvaluator::findPath(const Stmt *stmt) {
  const Stmt *likeliest = stmt ? likeliestHolder(*stmt, *target, context) : nullptr;
  const auto leadsThere = [&](const Stmt *child) { return child != likeliest && findPath(child); };
  if (!stmt || (stmt != target && !findPath(likeliest) && llvm::none_of(stmt->children(), leadsThere)))
    return false;
  path.insert(stmt);
  return true;
}

bool HostEvaluator::walk(const Stmt *stmt) {
  if (!stmt)
    return false;
  if (const auto *expr = dyn_cast<Expr>(stmt))
    return walkExpression(*expr);
  if (const auto *branch = dyn_cast<IfStmt>(stmt))
    return walkIf(*branch);
  if (const auto *loop = dyn_cast<ForStmt>(stmt))
    return walkLoop(*loop, loop->getInit(), loop->getCond(), loop->getBody());
  if (const auto *loop = dyn_cast<WhileStmt>(stmt))
    return walkLoop(*loop, nullptr, loop->getCond(), loop->getBody());
  if (const auto *loop = dyn_cast<CXXForRangeStmt>(stmt))
    return walkLoop(*loop, nullptr, nullptr, loop->getBody());
  if (const auto *loop = dyn_cast<DoStmt>(stmt))
    return facts.constantOf(*loop->getCond()) == 0 ? walk(loop->getBody())
                                                   : walkLoop(*loop, nullptr, nullptr, loop->getBody());
  if (const auto *choice = dyn_cast<SwitchStmt>(stmt))
    return walkSwitch(*choice);
  if (const auto *declarations = dyn_cast<DeclStmt>(stmt)) {
    for (const Decl *decl : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(decl); variable && variable->hasInit()) {
        if (path.contains(variable->getInit()))
          return walk(variable->getInit());
        const QualType type = variable->getType();
        const bool isAlias = type->isReferenceType() && !type.getNonReferenceType().isConstQualified();
        if (isAlias)
          forget(variable->getInit());
        // A static variable keeps what an earlier call left in it.
        set(variable,
            variable->isStaticLocal() && !type.isConstQualified() ? unknown(type) : evaluate(variable->getInit()));
      }
    return false;
  }
  if (const auto *exit = dyn_cast<ReturnStmt>(stmt); exit && depth > 0 && exit->getRetValue()) {
    TermId reached = terms.constant(1, kBool);
    for (const TermId condition : conditions)
      reached = terms.binary(Op::And, reached, condition, kBool);
    HostValue value = evaluate(exit->getRetValue());
    returns.push_back({reached, std::move(value)});
    return false;
  }
  return llvm::any_of(stmt->children(), [&](const Stmt *child) { return walk(child); });
}

bool HostEvaluator::walkExpression(const Expr &expr) {
  if (!path.contains(&expr)) {
    // `assert` expands to a conditional with one arm that does not return.
    const auto *check = dyn_cast<ConditionalOperator>(expr.IgnoreParens());
    if (check && alwaysJumps(check->getFalseExpr()))
      assume(scalar(check->getCond()));
    else
      evaluate(&expr);
    return false;
  }
  if (&expr != target)
    for (const Stmt *child : expr.children())
      if (path.contains(child))
        return walk(child);
  return true;
}

bool HostEvaluator::walkIf(const IfStmt &branch) {
  if (walk(branch.getInit()) || walk(branch.getConditionVariableDeclStmt()) || !branch.getCond())
    return path.contains(&branch);
  if (path.contains(branch.getCond()))
    return walk(branch.getCond());
  const TermId taken = terms.converted(scalar(branch.getCond()), kBool);
  if (path.contains(&branch)) {
    const bool inThen = path.contains(branch.getThen());
    assume(inThen ? taken : terms.negated(taken));
    return walk(inThen ? branch.getThen() : branch.getElse());
  }
  if (const std::optional<int64_t> known = terms.constantValue(taken)) {
    const Stmt *arm = *known != 0 ? branch.getThen() : branch.getElse();
    walk(arm);
    if (alwaysJumps(arm))
      assume(terms.constant(0, kBool));
    return false;
  }

  const auto walkArm = [&](const Stmt *arm, TermId condition) {
    const size_t known = conditions.size();
    assume(condition);
    walk(arm);
    conditions.resize(known);
  };
  Variables other = variables;
  walkArm(branch.getThen(), taken);
  std::swap(variables, other);
  walkArm(branch.getElse(), terms.negated(taken));
  if (alwaysJumps(branch.getThen())) {
    assume(terms.negated(taken));
  } else if (alwaysJumps(branch.getElse())) {
    assume(taken);
    variables = std::move(other);
  } else {
    join(taken, other);
  }
  return false;
}

std::optional<TermId> HostEvaluator::typicalIteration(const BinaryOperator &update, const Expr *condition) {
  const auto *spelledOut =
      update.getOpcode() == BO_Assign ? dyn_cast<BinaryOperator>(update.getRHS()->IgnoreParenImpCasts()) : &update;
  if (!update.isAssignmentOp() || !spelledOut ||
      !llvm::is_contained({Op::Mul, Op::Div, Op::Shl, Op::Shr}, opOf(spelledOut->getOpcode())))
    return std::nullopt;
  // The first few iterations, with strides under a warp's width, are the exception.
  constexpr int64_t kTypicalStride = 32;
  TermId value = scalar(update.getLHS());
  for (int64_t last = 0; terms.constantValue(value).value_or(0) > last && terms[value].number < kTypicalStride;) {
    last = terms[value].number;
    const TermId next = scalar(&update);
    if (terms.constantValue(next).value_or(0) <= last || (condition && terms.constantValue(scalar(condition)) == 0))
      break;
    value = next;
  }
  return terms.constantValue(value) ? std::optional(value) : std::nullopt;
}

bool HostEvaluator::walkLoop(const Stmt &loop, const Stmt *init, const Expr *condition, const Stmt *body) {
  if (walk(init))
    return true;
  const auto *counting = dyn_cast<ForStmt>(&loop);
  const auto *update = counting ? dyn_cast_or_null<BinaryOperator>(counting->getInc()) : nullptr;
  const std::optional<TermId> typical =
      update && path.contains(body) ? typicalIteration(*update, condition) : std::nullopt;
  forgetWrites(&loop);
  if (!path.contains(body))
    return path.contains(&loop);
  if (typical)
    assign(update->getLHS(), {.scalars = ByOffset(*typical)});
  if (condition)
    assume(scalar(condition));
  return walk(body);
}

bool HostEvaluator::walkSwitch(const SwitchStmt &choice) {
  const TermId chosen = scalar(choice.getCond());
  const Variables before = variables;
  const size_t known = conditions.size();
  std::vector<std::pair<TermId, Variables>> outcomes;
  TermId entered = terms.constant(0, kBool);
  bool fallsThrough = false;
  // On the way to a target inside, only the arms that fall through to it matter.
  const Stmt::const_child_range all = choice.getBody()->children();
  auto first = all.begin();
  if (path.contains(choice.getBody())) {
    first = llvm::find_if(all, [&](const Stmt *stmt) { return path.contains(stmt); });
    const llvm::SmallVector<const Stmt *> ahead(all.begin(), first);
    const auto lastExit =
        llvm::find_if(llvm::reverse(ahead), [](const Stmt *stmt) { return alwaysJumps(withoutLabels(stmt)); });
    first = std::next(all.begin(), ahead.rend() - lastExit);
  }
  for (const Stmt *stmt : llvm::make_range(first, all.end())) {
    for (; isa_and_nonnull<SwitchCase>(stmt); stmt = cast<SwitchCase>(stmt)->getSubStmt()) {
      const auto *label = dyn_cast<CaseStmt>(stmt);
      const TermId matches =
          label ? terms.binary(Op::Eq, chosen, scalar(label->getLHS()), kLong) : terms.unknown(kBool);
      entered = fallsThrough ? terms.binary(Op::Or, entered, matches, kBool) : matches;
      if (!fallsThrough)
        variables = before;
      fallsThrough = true;
      conditions.resize(known);
      assume(entered);
    }
    if (walk(stmt))
      return true;
    if (fallsThrough && alwaysJumps(stmt)) {
      outcomes.emplace_back(entered, variables);
      fallsThrough = false;
    }
  }
  conditions.resize(known);
  if (!fallsThrough)
    variables = before;
  for (const auto &[condition, outcome] : outcomes)
    join(condition, outcome);
  return path.contains(&choice);
}

void HostEvaluator::join(TermId condition, const Variables &other) {
  for (const auto &[variable, value] : other)
    if (auto &own = variables.try_emplace(variable, value).first->second; own != value)
      own = std::make_shared<const HostValue>(merged(condition, *value, *own));
}

void HostEvaluator::assume(TermId condition) {
  const Term term = terms[condition];
  if (term.kind == Term::Kind::Binary && term.op == Op::And && term.type == kBool) {
    assume(term.operands[0]);
    assume(term.operands[1]);
  } else {
    conditions.push_back(terms.converted(condition, kBool));
  }
}

void HostEvaluator::forgetWrites(const Stmt *stmt) {
  if (!stmt)
    return;
  if (const auto *call = dyn_cast<CallExpr>(stmt))
    for (const Expr *argument : call->arguments())
      forgetPointee(argument);
  // A variable is safe only where it is just read: any other use may lead to a write.
  if (const auto *read = dyn_cast<ImplicitCastExpr>(stmt);
      read && (read->getCastKind() == CK_LValueToRValue || read->getType().isConstQualified()) &&
      !read->HasSideEffects(context))
    return;
  if (const auto *lent = dyn_cast<ImplicitCastExpr>(stmt); lent && lent->getType()->isPointerType() &&
                                                           lent->getType()->getPointeeType().isConstQualified() &&
                                                           !lent->HasSideEffects(context))
    return;
  if (const auto *expr = dyn_cast<Expr>(stmt); expr && expr->isLValue() && slotOf(expr)) {
    forget(expr);
    return;
  }
  for (const Stmt *child : stmt->children())
    forgetWrites(child);
}

void HostEvaluator::forgetPointee(const Expr *pointer) {
  const auto *name = dyn_cast<DeclRefExpr>(pointer->IgnoreParenImpCasts());
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (!variable || !variable->getType()->isPointerType() || pointer->getType()->getPointeeType().isNull() ||
      pointer->getType()->getPointeeType().isConstQualified() || !variables.contains(variable))
    return;
  if (const auto &pointees = valueOf(variable).pointees; pointees.contains(0))
    if (const VarDecl *whole = pointees.at(0).variable)
      set(whole, unknown(whole->getType()));
}

void HostEvaluator::forget(const Expr *object) {
  if (object->getType().isConstQualified())
    return;
  HostValue value = unknown(object->getType());
  const std::optional<Slot> slot = slotOf(object);
  if (const CXXRecordDecl *record = object->getType()->getAsCXXRecordDecl();
      record && slot && hasLayout(object->getType()))
    for (const FieldDecl *field : record->fields())
      if (field->getType().isConstQualified())
        for (const auto [at, term] :
             part(valueOf(slot->variable), slot->offset + offsetOf(*field), field->getType()).scalars)
          value.scalars[offsetOf(*field) + at] = term;
  assign(object, value);
}

} // namespace warplint
