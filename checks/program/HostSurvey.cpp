// The host evaluator's run through a whole function, which notes each step in a `Program`.
#include "checks/program/HostEvaluator.h"
#include "checks/program/Repetition.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace warplint {

using Kind = Program::Step::Kind;

Program HostEvaluator::survey(const FunctionDecl &entry) {
  Program made{.entry = &entry};
  const llvm::SaveAndRestore own(program, &made);
  startIn(entry);
  walk(entry.getBody());
  made.terms = terms;
  return made;
}

void HostEvaluator::noteEscape(const HostValue &value) {
  if (!program)
    return;
  const llvm::SmallBitVector parts = terms.partsOf(llvm::to_vector(llvm::make_second_range(value.scalars)));
  for (auto &[start, buffer] : program->buffers)
    buffer.escapes |= parts.test(start);
}

std::optional<HostValue> HostEvaluator::surveyCall(const CallExpr &call) {
  const std::optional<Kind> kind = kindOfStep(call, context);
  const FunctionDecl *callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
  if (!kind)
    return std::nullopt;
  if (kind == Kind::Unknown && callee && facts.isUsers(*callee) && canRun(callee)) {
    const auto *method = dyn_cast<CXXMethodDecl>(callee);
    const bool hasObject = method && method->isInstance() && !isLambdaCallOperator(method);
    const std::optional<Slot> object = hasObject ? objectOf(call) : self;
    // An object that is not followed may be changed in any way.
    if (hasObject && !object)
      forgetWrites(receiverOf(call));
    bind(*callee, argumentsOf(call));
    const llvm::SaveAndRestore ownObject(
        self, hasObject && !object ? allocate(call, unknown(method->getFunctionObjectParameterType())).pointees.at(0)
                                   : object);
    return run(*callee).value_or(unknown(call.getType()));
  }

  Program::Step step{*kind, &call, active.back(), scope};
  const auto firstScalarOf = [&](const Expr *argument) {
    const HostValue value =
        evaluate(argument->getType()->isPointerType() && argument->IgnoreParenCasts()->getType()->isPointerType() &&
                         !isa<ImplicitCastExpr>(argument->IgnoreParenCasts())
                     ? argument->IgnoreParenCasts()
                     : argument);
    if (kind == Kind::Unknown || value.scalars.size() > 1)
      noteEscape(value);
    if (kind != Kind::Allocate)
      noteEscape(pointeeOf(value));
    return value.scalars.contains(0) ? value.scalars.at(0) : terms.unknown(kLong);
  };
  if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(&call); launch && launch->getConfig())
    llvm::append_range(step.configuration, llvm::map_range(launch->getConfig()->arguments(), firstScalarOf));
  llvm::append_range(step.arguments, llvm::map_range(call.arguments(), firstScalarOf));
  forgetWrites(&call);
  if (const std::optional<Slot> holder = kind == Kind::Allocate && call.getNumArgs() > 1
                                             ? targetOf(call.getArg(0)->IgnoreParenCasts())
                                             : std::nullopt) {
    const TermId start = terms.pointer();
    program->buffers[start].bytes = step.arguments[1];
    store(*holder, HostValue::of(start), context.VoidPtrTy);
  }
  program->steps.push_back(std::move(step));
  return unknown(call.getType());
}

void HostEvaluator::surveyLoop(const Stmt &loop, const Expr *condition, const Stmt *body) {
  const auto *counting = dyn_cast<ForStmt>(&loop);
  const Expr *bound = counting ? boundOf(*counting) : nullptr;
  const auto *step = counting ? dyn_cast_or_null<CompoundAssignOperator>(counting->getInc()) : nullptr;
  const llvm::SaveAndRestore ownConditions(conditions, conditions);
  const llvm::SaveAndRestore ownScope(scope);
  const auto firstTerm = static_cast<TermId>(terms.size());
  forgetWrites(&loop);
  const size_t own = program->loops.size();
  if (repeats(loop)) {
    std::optional<int64_t> rounds =
        bound && !bound->HasSideEffects(context) ? terms.constantValue(scalar(bound)) : std::nullopt;
    // A counter that doubles or halves makes only a few trips.
    if (step && step->getOpcode() != BO_AddAssign && step->getOpcode() != BO_SubAssign)
      rounds = std::bit_width<uint16_t>(rounds.value_or(1)) / 2;
    else if (const std::optional<int64_t> stride = step ? facts.constantOf(*step->getRHS()) : std::nullopt;
             rounds && stride > 1)
      rounds = llvm::divideCeilSigned(*rounds, *stride);
    program->loops.push_back({&loop, active.back(), scope, rounds, firstTerm, program->steps.size()});
    scope.loop = own;
  } else if (isa<SwitchStmt>(loop)) {
    scope.arm = ++arms;
  }
  evaluate(condition);
  walk(body);
  walk(counting ? counting->getInc() : nullptr);
  if (repeats(loop))
    program->loops[own].end = program->steps.size();
  forgetWrites(&loop);
}

} // namespace warplint
