// The host evaluator's way through statements.
#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;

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

/// Whether a branch in it breaks out of it.
static bool breaksEarly(const Stmt *stmt, bool isGuarded = false) {
  if (!stmt || isa<Expr>(stmt) || repeats(*stmt) || isa<SwitchStmt, DoStmt>(stmt))
    return false;
  return (isGuarded && isa<BreakStmt>(stmt)) || llvm::any_of(stmt->children(), [&](const Stmt *child) {
           return breaksEarly(child, isGuarded || isa<IfStmt>(stmt));
         });
}

void HostEvaluator::restoreCaptures(const CXXRecordDecl &closure) {
  if (const auto taken = captures.find(&closure); taken != captures.end()) {
    self = taken->second.self;
    for (const auto &[variable, value] : taken->second.copies) {
      references.erase(variable);
      set(variable, value);
    }
    return;
  }
  // It was made further out, by a caller.
  self.reset();
  for (const LambdaCapture &capture : closure.captures())
    if (const auto *variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr)
      llvm::append_range(parameters, llvm::make_second_range(valueOf(variable).scalars));
}

void HostEvaluator::startIn(const FunctionDecl &function) {
  // A lambda that takes arguments is a function of its own, whose captures are set in the one around it.
  const CXXRecordDecl *closure = isLambdaCallOperator(&function) ? cast<CXXMethodDecl>(function).getParent() : nullptr;
  if (const auto *holder = closure && objects.empty() ? dyn_cast<FunctionDecl>(closure->getDeclContext()) : nullptr)
    forEachStmt(holder->getBody(), [&](const Stmt &stmt) {
      if (const auto *lambda = dyn_cast<LambdaExpr>(&stmt); lambda && lambda->getLambdaClass() == closure)
        advanceTo(*holder, *lambda);
    });
  else if (closure)
    restoreCaptures(*closure);
  for (const ParmVarDecl *parameter : function.parameters())
    if (!objects.contains(parameter) && !references.contains(parameter)) {
      // A program that no script runs has no arguments, and takes its defaults.
      if (function.isMain() && parameter->getType()->isIntegerType())
        set(parameter, HostValue::of(index.commandLine.empty() ? terms.unknown(kInt, 1)
                                                               : terms.given(std::ssize(index.commandLine), kInt)));
      llvm::append_range(parameters, llvm::make_second_range(valueOf(parameter).scalars));
    }
  active.push_back(&function);
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function); method && method->isInstance() && !closure && !self)
    self = assumeObject(*method);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    initialiseMembers(*constructor);
}

void HostEvaluator::advanceTo(const FunctionDecl &function, const Expr &call) {
  startIn(function);
  target = &call;
  path.clear();
  spelled.clear();
  findPath(function.getBody());
  walk(function.getBody());
  target = nullptr;
  path.clear();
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
  statementsRun += depth > 0 ? 1 : 0;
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
    return facts.constantOf(*loop->getCond()) == 0 && (path.contains(loop) || !breaksEarly(loop->getBody()))
               ? walk(loop->getBody())
               : walkLoop(*loop, nullptr, nullptr, loop->getBody());
  if (const auto *choice = dyn_cast<SwitchStmt>(stmt))
    return !path.contains(choice) && breaksEarly(choice->getBody())
               ? walkLoop(*choice, nullptr, nullptr, choice->getBody())
               : walkSwitch(*choice);
  // Any state of the function may jump here.
  if (isa<LabelStmt>(stmt) && !active.empty())
    forgetWrites(active.back()->getBody());
  if (const auto *declarations = dyn_cast<DeclStmt>(stmt))
    return walkDeclarations(*declarations);
  if (const auto *exit = dyn_cast<ReturnStmt>(stmt); exit && depth > 0) {
    noteReturn(terms.constant(1, kBool), evaluate(exit->getRetValue()));
    return false;
  }
  if (const auto *exit = dyn_cast<ReturnStmt>(stmt); exit && program) {
    noteEscape(evaluate(exit->getRetValue()));
    return false;
  }
  return llvm::any_of(stmt->children(), [&](const Stmt *child) { return walk(child); });
}

bool HostEvaluator::walkDeclarations(const DeclStmt &declarations) {
  for (const Decl *decl : declarations.decls()) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (!variable)
      continue;
    if (path.contains(variable->getInit()))
      return walk(variable->getInit());
    // A static variable keeps what an earlier call left in it, and one with no initialiser does not.
    if (variable->hasInit() && (!variable->isStaticLocal() || variable->getType().isConstQualified()))
      initialise(*variable, variable->getInit());
    else if (variable->isStaticLocal() || objects.contains(variable))
      set(variable, unknown(variable->getType()));
  }
  return false;
}

void HostEvaluator::noteReturn(TermId condition, HostValue value) {
  for (const TermId outer : conditions)
    condition = terms.binary(Op::And, condition, outer, kBool);
  returns.push_back({condition, std::move(value), objects});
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
    const llvm::SaveAndRestore ownArm(scope.arm, ++arms);
    assume(condition);
    walk(arm);
    conditions.resize(known);
  };
  HostState other = objects;
  walkArm(branch.getThen(), taken);
  std::swap(objects, other);
  walkArm(branch.getElse(), terms.negated(taken));
  if (alwaysJumps(branch.getThen())) {
    assume(terms.negated(taken));
  } else if (alwaysJumps(branch.getElse())) {
    assume(taken);
    objects = std::move(other);
  } else {
    join(taken, other);
  }
  return false;
}

bool HostEvaluator::walkSwitch(const SwitchStmt &choice) {
  const TermId chosen = scalar(choice.getCond());
  const llvm::SaveAndRestore ownArm(scope.arm);
  const HostState before = objects;
  const size_t known = conditions.size();
  std::vector<std::pair<TermId, HostState>> outcomes;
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
        objects = before;
      fallsThrough = true;
      scope.arm = ++arms;
      conditions.resize(known);
      assume(entered);
    }
    if (walk(stmt))
      return true;
    if (fallsThrough && alwaysJumps(stmt)) {
      outcomes.emplace_back(entered, objects);
      fallsThrough = false;
    }
  }
  conditions.resize(known);
  if (!fallsThrough)
    objects = before;
  for (const auto &[condition, outcome] : outcomes)
    join(condition, outcome);
  return path.contains(&choice);
}

void HostEvaluator::join(TermId condition, const HostState &other) {
  for (const HostObject object : objects.differencesFrom(other)) {
    const auto valueIn = [&](const HostState &state) {
      return state.contains(object) ? state.lookup(object) : initial.lookup(object);
    };
    if (const HostState::Value own = valueIn(objects), theirs = valueIn(other); theirs)
      objects.set(object, !own || own == theirs ? theirs : HostState::share(merged(condition, *theirs, *own, terms)));
  }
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

} // namespace warplint
